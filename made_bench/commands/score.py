"""`made-bench score`"""

from argparse import Namespace

from made_bench.commands.inference import request, say, with_progress
from made_bench.inference.scoring import Scorer
from made_bench.tabular.writing import TEXT, write_frames


def main(arguments: Namespace) -> None:
    with request(arguments, "score RUN FILE", [*TEXT, ".parquet"]) as asked:
        source, scorer = asked.source(), Scorer(asked.fitted)
        frames = scorer.frames(source, brief=arguments.brief)
        write_frames(with_progress(frames, source.rows), arguments.output)
    remarks = [f"{scorer.incomplete} incomplete"] if scorer.incomplete else []
    remarks += [f"{n} with an unseen category in {name}" for name, n in scorer.unseen.items()]
    say(arguments, ", ".join([f"scored {scorer.rows} row(s)", *remarks]))
