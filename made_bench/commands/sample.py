"""`made-bench sample`"""

from argparse import Namespace

import numpy as np
import pandas as pd

from made_bench.commands.inference import request, say, with_progress
from made_bench.errors import UserError
from made_bench.inference.nearest import nearest_rows
from made_bench.inference.sampling import sample_frames
from made_bench.runs.stored_data import data_of
from made_bench.tabular.picture import MAX_IMAGES, write_picture
from made_bench.tabular.writing import FORMATS, write_frames


def main(arguments: Namespace) -> None:
    given: dict[str, str] = {}
    for word in arguments.given:
        name, equals, value = word.partition("=")
        if not equals or name in given:
            raise UserError(f"--given {word}: write --given COLUMN=VALUE, once for each column")
        given[name] = value
    picture = arguments.output and arguments.output.suffix.lower() == ".png"
    if arguments.nearest and not picture:
        raise UserError("--nearest is for pictures: add -o samples.png")
    with request(arguments, "sample RUN", [*FORMATS, ".png"]) as asked:
        frames = sample_frames(asked.fitted, arguments.n, asked.seed, given)
        if picture:
            shape = asked.image_shape()
            if arguments.n > MAX_IMAGES:
                raise UserError(f"a picture holds {MAX_IMAGES} images: lower -n, or write a .npy")
            images = [np.array(pd.concat(frames), float)]
            if arguments.nearest:
                data = data_of(asked.fitted.folder, asked.typed, asked.environment)
                images.append(nearest_rows(images[0], data))
            write_picture(arguments.output, np.stack(images, axis=1), shape)
        else:
            header = asked.fitted.encoding.named
            write_frames(with_progress(frames, arguments.n), arguments.output, header=header)
    beside = ", each with its nearest training image to its right" if arguments.nearest else ""
    say(arguments, f"drew {arguments.n} row(s) with seed {asked.seed}{beside}")
