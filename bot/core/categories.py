"""Share a message among the unwanted categories, by multinomial Bayes."""

import math
from collections.abc import Sequence

import numpy as np

from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.lesson import NORMAL
from dechaff.core.reweighting import scale
from dechaff.core.weights import Array, Sparse

_LESSON_WORTH = 8  # starter messages
_ALPHA, _SHARPNESS = 0.5, 2.0


def side_by_side(counts: ByLabel) -> Sparse:
    """Give each feature a row of its counts in the unwanted categories, to need only one search."""
    unwanted = [count for label, count in counts.items() if label != NORMAL]
    ids = np.unique(np.concatenate([count.ids for count in unwanted]))
    return Sparse(ids, np.stack([count.at(ids) for count in unwanted], axis=1))


def log_odds(
    ids: Array, shared: ByLabel, shared_rows: Sparse | None, own: ByLabel
) -> tuple[Sequence[str], Array]:
    """Return the unwanted categories, and the message's score in each."""
    names = [name for name in {**shared, **dict(sorted(own.items()))} if name != NORMAL]
    counts = np.zeros((len(names), len(ids)))
    if shared_rows is not None:
        counts[: len(shared) - 1] = shared_rows.take(ids)
    sizes, messages = [], 0
    for row, name in enumerate(names):
        started, taught = shared.get(name, NO_COUNTS), own.get(name, NO_COUNTS)
        if taught.messages:
            counts[row] += _LESSON_WORTH * taught.at(ids)
        sizes.append(started.total + _LESSON_WORTH * taught.total)
        messages += started.messages + _LESSON_WORTH * taught.messages
    if not names:
        return names, np.zeros(0)
    # Smoothed in proportion, or small categories win on what nobody has seen much of.
    likelihoods = np.log(counts / np.array(sizes)[:, None] + _ALPHA / sum(sizes))
    # Common features tell the language and the style, not the subject. Unseen ones tell nothing.
    seen = np.add.reduce(counts)
    rarity = np.log1p(messages / np.maximum(seen, 1)) * (seen > 0)
    return names, likelihoods.dot(rarity) * (scale(ids) * _SHARPNESS / math.log1p(messages))
