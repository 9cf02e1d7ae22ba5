"""Iterator streams, whose elements are computed from their position and take no memory."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from softgl.lang.brook.kernels import MAX_AXES


@dataclass(frozen=True, init=False)
class Iter:
    """Element i of n is `low + i * (high - low) / n`, so `high` is left out.

    With one axis, `low` and `high` have one to four components. With more, they have one for each
    axis, the last axis first: x runs along a row.
    """

    low: tuple[float, ...]
    high: tuple[float, ...]
    shape: tuple[int, ...]

    def __init__(self, low: ArrayLike, high: ArrayLike, shape: int | Sequence[int]) -> None:
        extents = tuple(map(operator.index, np.atleast_1d(shape)))
        if not 1 <= len(extents) <= MAX_AXES or not all(0 <= n < 2**31 for n in extents):
            raise ValueError(f"shape must have 1 to {MAX_AXES} extents below 2**31, not {shape!r}")
        ends = [tuple(np.ravel(np.asarray(end, float)).tolist()) for end in (low, high)]
        sizes = (1, 2, 3, 4) if len(extents) == 1 else (len(extents),)
        if len(ends[0]) != len(ends[1]) or len(ends[0]) not in sizes:
            wanted = sizes[0] if len(sizes) == 1 else "the same 1 to 4"
            raise ValueError(f"for the shape {extents}, low and high need {wanted} components")
        vars(self).update(low=ends[0], high=ends[1], shape=extents)

    def axis_of(self, component: int) -> int:
        """The axis along which a component changes."""
        return max(len(self.shape) - 1 - component, 0)
