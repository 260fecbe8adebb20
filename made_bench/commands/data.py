"""`made-bench data`"""

from argparse import Namespace

from made_bench.config import overrides
from made_bench.config.catalogue import choices
from made_bench.config.compose import compose, dataset_of, environment_of
from made_bench.config.schema import require_known
from made_bench.data.image_store import ImageStore
from made_bench.data.store import Store
from made_bench.errors import UserError


def main(arguments: Namespace) -> None:
    available = [name for name in choices("dataset") if name != "file"]
    names = [word for word in arguments.words if "=" not in word]
    for name in names:
        require_known("data set", name, available)
    typed = overrides.single(overrides.parse(word for word in arguments.words if "=" in word))
    for key in typed:
        require_known("key", key, ["data_dir", "mirror"])
    environment, failures = environment_of(compose(typed)), []

    print(f"{'name':<13}{'values':<8}{'rows x columns':<32}state")
    for name in names or available:
        dataset = dataset_of({"dataset": name})
        patches = dataset.format == "patches"
        store, state = (ImageStore if patches else Store)(dataset, environment), "bundled"
        if dataset.checksums:
            try:
                if names or arguments.all:
                    store.check()
                state = str(store.locate()[0]) if store.locate() else "not downloaded"
            except UserError as error:
                failures.append(str(error))
                state = "failed"
        *rows, dims = dataset.shape or [0]
        folds = "" if dataset.fold is None else ", ten folds"
        kind = "binary" if dataset.binary else "real"
        print(f"{name:<13}{kind:<8}{' / '.join(map(str, rows)) + f' x {dims}{folds}':<32}{state}")
    if failures:
        raise UserError("\n".join(failures))
