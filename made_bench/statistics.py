"""The interval that every reported mean carries."""

import math

import numpy as np
from numpy.typing import ArrayLike

T95_TEN_FOLDS = 2.262  # Student's t with nine degrees of freedom


def standard_error(values: ArrayLike) -> float:
    return float(np.std(np.asarray(values), ddof=1)) / math.sqrt(np.size(values))


def interval95(values: ArrayLike) -> float:
    """Half the width of the 95% interval of the mean, over examples."""
    return 1.96 * standard_error(values)
