"""Finding the data of a finished run again."""

from made_bench.config.overrides import Overrides
from made_bench.config.schema import DatasetConfig, Environment
from made_bench.data.loading import load_data
from made_bench.data.splits import Data
from made_bench.errors import UserError
from made_bench.runs.folder import RunFolder
from made_bench.runs.jobs import data_name

PATHS = ("path", "valid", "test")
DATA_KEYS = (*(f"dataset.{key}" for key in PATHS), "data_dir", "mirror")  # say where it is now


def data_of(folder: RunFolder, typed: Overrides, environment: Environment) -> Data:
    config = folder.read_config()
    moved = {key: typed[f"dataset.{key}"] for key in PATHS if f"dataset.{key}" in typed}
    dataset = DatasetConfig(**config["dataset"] | moved)
    if dataset.format == "file" and not dataset.path:
        raise UserError(
            f"{folder.path} was fitted in Python: name a file of its rows with dataset.path"
        )
    data = load_data(dataset, environment)
    if data.digest != config["data_hash"]:
        raise UserError(f"{data_name(dataset)} is not the data that {folder.path} was trained on")
    return data
