"""`made-bench impute`"""

from argparse import Namespace
from pathlib import Path

import numpy as np

from made_bench.commands.inference import request, say, with_progress
from made_bench.inference.imputing import Imputer
from made_bench.tabular.codec import Encoder, decode
from made_bench.tabular.picture import MAX_IMAGES, write_picture
from made_bench.tabular.sources import Source
from made_bench.tabular.writing import FORMATS, is_text, write_frames


def main(arguments: Namespace) -> None:
    output = arguments.output
    with request(arguments, "impute RUN FILE", [*FORMATS, ".png"]) as asked:
        imputer = Imputer(asked.fitted, arguments.draws, asked.seed, arguments.probabilities)
        source = asked.source()
        if output and output.suffix.lower() == ".png":
            rows = _inpaint(imputer, source, output, asked.image_shape())
            say(arguments, f"drew the first {rows} row(s), each beside its completion")
            return
        frames = imputer.frames(source, as_text=is_text(output))
        if not is_text(output):
            frames = (
                frame.set_axis([*source.names, *frame.columns[len(source.header) :]], axis=1)
                for frame in frames
            )
        if output and output.suffix.lower() == ".npy" and arguments.draws:
            frames = (frame.drop(columns="draw") for frame in frames)
        layout, added = source.layout, arguments.draws or arguments.probabilities
        semicolons = layout and (layout.sep == ";" or layout.decimal == ",")
        write_frames(
            with_progress(frames, source.rows * (arguments.draws or 1)),
            output,
            header=bool(added) or (layout.header if layout else source.named),
            image=None if arguments.probabilities else source.image,
            comma=";" if semicolons else ",",
        )
    blank = f", and left {imputer.blank} blank line(s) so" * bool(imputer.blank)
    say(arguments, f"filled {imputer.filled} cell(s) in {imputer.rows} row(s){blank}")


def _inpaint(imputer: Imputer, source: Source, path: Path, shape: list[int]) -> int:
    copies = imputer.draws or 1
    frame = next(source.frames()).head(max(1, MAX_IMAGES // (copies + 1)))
    x = Encoder(imputer.fitted.encoding, source)(frame)
    filled = imputer.fill(x).T
    pixels = np.array([decode(c, row) for c, row in zip(imputer.columns, filled, strict=True)]).T
    completions = pixels.reshape(len(x), copies, -1).astype(np.float64)
    given = np.where(np.isnan(x), np.nan, completions[:, 0])
    write_picture(path, np.concatenate([given[:, None], completions], axis=1), shape)
    return len(x)
