"""The folder of named data sets: `<name>.h5`, or the upstream files as they are."""

import sys
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from made_bench.config.schema import DatasetConfig, Environment
from made_bench.data import formats
from made_bench.data.download import DownloadError, download, matches
from made_bench.data.encoding import Array
from made_bench.data.splits import SPLITS, check_array
from made_bench.errors import UserError
from made_bench.files import is_writable


class Store:
    """One data set's files. Downloads go to the user's cache if `data_dir` is read-only."""

    def __init__(self, dataset: DatasetConfig, environment: Environment) -> None:
        user_cache = Path(platformdirs.user_cache_dir("made-bench")) / "data"
        folder = Path(environment.data_dir) if environment.data_dir else user_cache
        if folder.is_file():
            raise UserError(f"data_dir {folder} is a file, not a folder")
        self.dataset = dataset
        self.folders = [folder] if is_writable(folder) else [folder, user_cache]
        self.url = (environment.mirror or dataset.url or "").rstrip("/")
        self.checksums = dataset.checksums or {}
        self.keys = SPLITS if dataset.fold is None else ("rows",)

    def locate(self) -> list[Path]:
        """The files that hold the set, or none."""
        for folder in self.folders:
            for names in ([f"{self.dataset.name}.h5"], list(self.checksums)):
                if names and all((folder / name).exists() for name in names):
                    return [folder / name for name in names]
        return []

    def read(self) -> tuple[list[Array], str]:
        """The arrays and their note, downloaded first if need be."""
        self.require()
        paths, note = self.locate(), ""
        if paths[0].name in self.checksums:
            for path in paths:
                if not matches(path, self.checksums[path.name]):
                    raise UserError(f"{path} has the wrong checksum: delete it to download it anew")
            return self._read_upstream(paths), note
        try:
            arrays, note = formats.read_arrays(paths[0], self.keys)
        except UserError as error:
            raise UserError(f"{error}\nDelete it to download it anew.") from None
        named = zip(self.keys, arrays, strict=True)
        return [check_array(array, f"{paths[0]}: {key}") for key, array in named], note

    def _read_upstream(self, paths: list[Path]) -> list[Array]:
        arrays = formats.read_upstream(self.dataset, paths)
        return [check_array(array, str(paths[0])) for array in arrays]

    def check(self) -> None:
        """Download the set if need be, and raise an error unless it can be read."""
        self.read()

    def require(self) -> None:
        if self.locate():
            return
        name, folder = self.dataset.name, self.folders[-1]
        if not self.checksums:
            raise UserError(f"{name} has no files to download: put {name}.h5 in {folder}")
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f".{name}.lock"):
            if self.locate():  # a parallel job held the lock and has fetched it
                return
            self._download(folder)
        print(f"downloaded {name} to {folder}", file=sys.stderr)

    def _download(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, file) for file in self.checksums]
            for path in paths:
                try:
                    download(f"{self.url}/{path.name}", path, self.checksums[path.name])
                except DownloadError as error:
                    remedy = f"Put {', '.join(self.checksums)} from there in {folder}"
                    raise self._unavailable(path.name, error, remedy) from None
            arrays = self._read_upstream(paths)
        formats.write_cache(folder / f"{self.dataset.name}.h5", self.keys, arrays)

    def _unavailable(self, file: str, reason: object, remedy: str) -> UserError:
        return UserError(
            f"cannot download {self.url}/{file} ({reason}).\n"
            f"{remedy}, or meanwhile try dataset=digits, which needs no download."
        )
