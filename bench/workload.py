"""What a workload is: one launch of one kernel, and the result that it must give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
Size = tuple[int, ...]


@dataclass
class Local:
    """A `local` pointer argument."""

    size: int


@dataclass
class Image:
    """A read-only RGBA image of normalised bytes, shaped (height, width, 4)."""

    pixels: Array


Argument = Array | np.generic | Local | Image


@dataclass
class Launch:
    """The kernel's first argument is its output, shaped like `expected()`; `args` follow it."""

    args: list[Argument]
    global_size: Size
    local_size: Size | None
    expected: Callable[[], Array]
    tolerance: float = 1e-4  # relative to the largest expected value; integers compare exactly
    outliers: float = 0.0  # the share of values that rounding may push across a branch

    def is_right(self, got: Array, expected: Array) -> bool:
        slack = self.tolerance * np.abs(expected).max()
        close = np.abs(got - expected) <= slack if expected.dtype.kind == "f" else got == expected
        return bool(1 - close.mean() <= self.outliers)


def uniform(*shape: int, low: float = 0, high: float = 1, dtype: DTypeLike = np.float32, seed: int = 0) -> Array:
    return np.random.default_rng(seed).uniform(low, high, shape).astype(dtype)


def integers(*shape: int, high: int, dtype: DTypeLike = np.int32, seed: int = 0) -> Array:
    return np.random.default_rng(seed).integers(0, high, shape).astype(dtype)
