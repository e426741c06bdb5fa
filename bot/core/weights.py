"""Weights by feature. Each is complex and holds two scores' weights, so one sum gives both."""

from collections.abc import Iterable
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


class Vocabulary:
    """Numbers the features that were seen from 1, and all others 0.

    A fit works on these places, since arrays as small as its lessons stay in the CPU's cache.
    """

    def __init__(self, seen: Iterable[Array], size: int) -> None:
        is_seen = np.zeros(size, bool)
        for ids in seen:
            is_seen[ids] = True
        self._ids = np.flatnonzero(is_seen)
        self._places = np.zeros(size, np.int32)
        self._places[self._ids] = np.arange(1, len(self))

    def __len__(self) -> int:
        return len(self._ids) + 1

    def places(self, ids: Array) -> Array:
        return self._places.take(ids)

    def dense(self, real: Array, imaginary: Array) -> Array:
        """Pair two scores' weights by place, and return them by feature."""
        both = np.zeros(len(self._places), np.complex64)
        both.real[self._ids], both.imag[self._ids] = real[1:], imaginary[1:]
        return both

    def weights(self, real: Array, imaginary: Array) -> Weights:
        """Like `dense`, but sparse where that saves much."""
        both = (real + 1j * imaginary).astype(np.complex64)[1:]
        kept = np.flatnonzero(both)
        if len(kept) >= _DENSE_FROM:
            return self.dense(real, imaginary)
        return Sparse(self._ids[kept].astype(np.uint32), both[kept])
