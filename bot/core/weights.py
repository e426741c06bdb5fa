"""Weights by feature, laid out so that one look-up and one sum give all of a message's scores."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SIZE_BITS = 20
SIZE = 1 << SIZE_BITS  # features are numbers below this

# A row holds the starter's two weights for a feature, and then the lessons' two.
SPAM, ABUSE, GUARDED, OWN = range(4)
STEP = 1 / 1024  # weights are whole numbers of this, so that a row takes 8 bytes

# A whole table is the quickest to read, but takes 8 MB. So a fit gets one while there are few,
# counting the one that it replaces, or if it has the features of some 500 lessons.
_WHOLE_TABLES, _WHOLE_FROM = 4, 50_000
_whole: WeakValueDictionary[int, Array] = WeakValueDictionary()


class Sparse(NamedTuple):
    ids: Array  # sorted
    values: Array

    def take(self, ids: Array) -> Array:
        """Return the value at each id, or 0. Values that are rows come back as columns."""
        if not len(self.ids):
            return np.zeros(ids.shape, self.values.dtype)
        places = self.ids.searchsorted(ids)
        found: Array = self.ids.take(places, mode="clip") == ids
        return self.values.take(places, 0, mode="clip").T * found


class Overlay(NamedTuple):
    """The starter's table, read as if the lessons' weights were written into it."""

    starter: Array
    pairs: Sparse  # each value is the second half of a row

    def take(self, ids: Array, axis: int) -> Array:
        rows = self.starter.take(ids, axis)
        rows.view(np.int32)[:, 1] = self.pairs.take(ids)
        return rows


Table = Array | Overlay


def blank_table() -> Array:
    return np.zeros((SIZE, 4), np.int16)


def column_sums(table: Table, ids: Array) -> list[float]:
    """Add up the features' rows, in steps. A product does it in half the time of `sum`."""
    count = len(ids)
    sums: list[float] = _ones(count.bit_length())[:count].dot(table.take(ids, 0)).tolist()
    return sums


@cache
def _ones(bits: int) -> Array:
    return np.ones(1 << bits, np.float32)


def _in_steps(*columns: Array) -> Array:
    steps = np.stack(columns, axis=1)[1:] / STEP
    sizes = np.rint(np.abs(steps)).clip(1, 32767)  # a weight of 0 would read as never seen
    return np.asarray(np.sign(steps) * sizes, np.int16)


class Vocabulary:
    """Numbers the features that were seen from 1, and all others 0.

    A fit works on these places, since arrays as small as its lessons stay in the CPU's cache.
    """

    def __init__(self, seen: Iterable[Array]) -> None:
        is_seen = np.zeros(SIZE, bool)
        for ids in seen:
            is_seen[ids] = True
        self._ids = np.flatnonzero(is_seen).astype(np.uint32)
        self._places = np.zeros(SIZE, np.int32)
        self._places[self._ids] = np.arange(1, len(self))

    def __len__(self) -> int:
        return len(self._ids) + 1

    def places(self, ids: Array) -> Array:
        return self._places.take(ids)

    def sparse(self, weights: Array) -> Sparse:
        kept = np.flatnonzero(weights[1:])
        return Sparse(self._ids[kept], weights[1:][kept])

    def starter_table(self, spam: Array, abuse: Array) -> Array:
        table = blank_table()
        table[self._ids, :GUARDED] = _in_steps(spam, abuse)
        return table

    def taught_table(self, starter: Array, guarded: Array, own: Array) -> Table:
        pairs = _in_steps(guarded, own).view(np.int32).ravel()
        if len(_whole) >= _WHOLE_TABLES and len(self) < _WHOLE_FROM:
            return Overlay(starter, Sparse(self._ids, pairs))
        table = starter.copy()
        table.view(np.int32)[self._ids, 1] = pairs
        _whole[id(table)] = table
        return table
