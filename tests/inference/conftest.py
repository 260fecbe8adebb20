import pytest

import made_bench
from tests.helpers import clinic


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Order-agnostic NADE on the clinic's table, well enough trained to know its rules."""
    keys = {"hidden": [64], "components": 3, "orderings": 4, "valid_masks": 300, "max_epochs": 20}
    return made_bench.fit(clinic(600), lr=0.01, results_dir=tmp_path_factory.mktemp("r"), **keys)
