"""The interval that every reported mean carries."""

import math
from typing import Any

from numpy.typing import NDArray


def interval95(values: NDArray[Any]) -> float:
    """Half the width of the 95% interval of the mean, over examples."""
    return 1.96 * float(values.std(ddof=1)) / math.sqrt(len(values))
