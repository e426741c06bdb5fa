"""Weights by feature. Each is complex and holds two scores' weights, so one sum gives both."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_DENSE_FROM = 50_000  # features, or some 500 lessons; below it 8 MB is too much for one server


class Sparse(NamedTuple):
    ids: Array  # sorted
    values: Array

    def take(self, ids: Array) -> Array:
        """Return the value at each id, or 0, as a dense array's `take` does."""
        if not len(self.ids):
            return np.zeros(ids.shape, self.values.dtype)
        places = self.ids.searchsorted(ids)
        found: Array = self.ids.take(places, mode="clip") == ids
        return self.values.take(places, mode="clip") * found


Weights = Array | Sparse


def pair(real: Array, imaginary: Array) -> Weights:
    both = np.empty(len(real), np.complex64)
    both.real, both.imag = real, imaginary
    ids = np.flatnonzero(both)
    return both if len(ids) >= _DENSE_FROM else Sparse(ids.astype(np.uint32), both[ids])
