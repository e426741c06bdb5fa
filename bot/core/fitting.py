"""Fit the starter's weights, and a server's. Slow: never on the event loop."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.lesson import NORMAL
from dechaff.core.reweighting import Example, bayes_share, correction, log_ratios, total
from dechaff.core.weights import Array, Sparse, Weights, pair

ABUSE = "abuse"
Bags = Sequence[tuple[Array, str]]  # each message's features and label

# The starter's share in a server's two scores.
IN_GUARDED = 0.3
IN_OWN = 0.15

# The cost of a mistake, and plain Bayes' share in the result.
_STARTER_COST, _STARTER_BAYES = 1.0, 0.4
_LESSON_COST, _LESSON_BAYES = 2.0, 0.3
_CHAT_COST = 0.3
_CHAT_CEILING = -0.45  # for 99% of the starter's chat; new chat scores higher


class Starter(NamedTuple):
    """Scores spam of every kind (real) and abuse (imaginary) apart, as they share few signs."""

    weights: Array
    bias: Array
    chat: Array  # the features of its normal messages, end to end
    chat_edges: Array

    def both(self, ids: Array) -> complex:
        return total(self.weights, ids) + complex(self.bias)

    def score(self, ids: Array) -> float:
        both = self.both(ids)
        return max(both.real, both.imag)

    def evidence(self, message: Array, ids: Array) -> Array:
        """Return the features' weights in whichever of the two scores the message higher."""
        both, weights = self.both(message), self.weights.take(ids)
        return weights.real if both.real >= both.imag else weights.imag


class Taught(NamedTuple):
    """What lessons add: guarded by the starter's chat (real), and on their own (imaginary)."""

    weights: Weights = Sparse(np.zeros(0, np.uint32), np.zeros(0, np.complex64))
    bias: complex = -1.0


def sign(label: str) -> int:
    return -1 if label == NORMAL else 1


def fit_starter(bags: Bags, counts: ByLabel) -> Starter:
    weights, biases = [], []
    for kinds in (counts.keys() - {NORMAL, ABUSE}, {ABUSE}):
        ratios = log_ratios([counts[label] for label in kinds], counts[NORMAL])
        examples = [
            Example(ids, sign(label), _STARTER_COST)
            for ids, label in bags
            if label == NORMAL or label in kinds
        ]
        corrected, bias = correction(ratios**2, examples)
        weights.append(corrected + bayes_share(ratios, examples, _STARTER_BAYES))
        biases.append(bias)
    chat = [ids for ids, label in bags if label == NORMAL]
    return Starter(
        (weights[0] + 1j * weights[1]).astype(np.complex64),
        np.array(complex(*biases)),
        np.concatenate(chat),
        np.cumsum([0, *map(len, chat)]),
    )


def fit_lessons(bags: Bags, counts: ByLabel, starter: Starter | None) -> Taught:
    if not bags:
        return Taught()
    unwanted = [count for label, count in counts.items() if label != NORMAL]
    ratios = log_ratios(unwanted, counts.get(NORMAL, NO_COUNTS))
    freedom = np.abs(ratios)
    starts = [starter.score(ids) if starter else 0.0 for ids, _ in bags]

    def lessons(share: float) -> list[Example]:
        return [
            Example(ids, sign(label), _LESSON_COST, share * start)
            for (ids, label), start in zip(bags, starts, strict=True)
        ]

    bayes = bayes_share(ratios, lessons(0), _LESSON_BAYES)
    own, own_bias = correction(freedom, lessons(IN_OWN))
    if starter is None:
        return Taught(pair(own + bayes, own + bayes), complex(own_bias, own_bias))
    chat = [
        Example(ids, -1, _CHAT_COST, IN_GUARDED * starter.score(ids))
        for ids in (starter.chat[start:end] for start, end in pairwise(starter.chat_edges.tolist()))
    ]
    guarded, bias = correction(freedom, lessons(IN_GUARDED) + chat)
    guarded += bayes
    highest = np.quantile([total(guarded, each.ids).real + each.head_start for each in chat], 0.99)
    bias = min(bias, _CHAT_CEILING - float(highest))
    return Taught(pair(guarded, own + bayes), complex(bias, own_bias))
