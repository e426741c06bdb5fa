"""How often each feature was seen in one category. Whole numbers, so forgetting is exact."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from dechaff.core.weights import Array, Sparse

_BATCH = 1000  # messages; keeps each call into numpy short


class Counts(NamedTuple):
    """Never changed in place, so that a refit in another thread can keep reading it."""

    ids: Array  # sorted
    values: Array
    messages: int
    total: int

    @staticmethod
    def of(bags: Iterable[Array]) -> "Counts":
        """Count messages, each given as the ids of its features."""
        counts, bags = NO_COUNTS, iter(bags)
        while batch := list(islice(bags, _BATCH)):
            ids, values = np.unique(np.concatenate(batch), return_counts=True)
            counts = counts.plus(
                Counts(ids, values.astype(np.int32), len(batch), int(values.sum()))
            )
        return counts

    def at(self, ids: Array) -> Array:
        return Sparse(self.ids, self.values).take(ids)

    def plus(self, other: "Counts", times: int = 1) -> "Counts":
        """Add another's counts, or with `times=-1` take them away."""
        new = other.ids[self.at(other.ids) == 0]
        places = self.ids.searchsorted(new)
        ids = np.insert(self.ids.astype(np.result_type(self.ids, new), copy=False), places, new)
        values = np.insert(self.values, places, 0)
        values[ids.searchsorted(other.ids)] += other.values * times
        if times < 0:
            ids, values = ids[values > 0], values[values > 0]
        return Counts(
            ids, values, self.messages + other.messages * times, self.total + other.total * times
        )


NO_COUNTS = Counts(np.zeros(0, np.uint32), np.zeros(0, np.int32), 0, 0)
ByLabel = Mapping[str, Counts]
