"""Reweight the Bayes log-ratios with a linear correction (NBSVM: Wang and Manning, 2012)."""

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dechaff.core.bayes import log_likelihoods
from dechaff.core.counts import Counts
from dechaff.core.weights import Array, Sparse, Vocabulary

_ALPHA = 0.15
_BIAS = 0.3  # the worth of a feature that every message has
_POWER = 0.45
_USUAL = 0.767  # gives a message of 200 features unit length
_PASSES = 8
_FULL_PASSES = (0, 1, 4)  # the others skip examples that are far on the right side
_SIFTING_PASSES = (1, 2, 4)  # before these, the crowd's members that are on the wrong side join
_FIRST_TO_JOIN = 8  # one in so many
_SIFTED_AT_ONCE = 256  # their weights fit in the CPU's cache


class Example(NamedTuple):
    places: Array  # of its features, in the vocabulary
    sign: int  # 1 if unwanted, -1 if normal
    cost: float  # of getting it wrong
    head_start: float = 0.0  # what the starter already says of it


def scale(ids: Array) -> float:
    """What one feature is worth, so that a score means the same at any length."""
    return _USUAL * math.pow(len(ids) or 1, -_POWER)


def total(weights: Array | Sparse, ids: Array) -> float:
    return float(np.add.reduce(weights.take(ids))) * scale(ids)


class Crowd(NamedTuple):
    """Many normal examples, end to end. Few of them matter to a fit, so they are sifted."""

    places: Array
    edges: Array
    cost: float
    head_starts: Array

    def scores(self, weights: Array) -> Array:
        sums = []
        for first in range(0, len(self.head_starts), _SIFTED_AT_ONCE):
            edges = self.edges[first : first + _SIFTED_AT_ONCE + 1]
            held = weights.take(self.places[edges[0] : edges[-1]])
            sums.append(np.add.reduceat(held, edges[:-1] - edges[0]))
        sizes = _USUAL * np.diff(self.edges) ** -_POWER
        return np.asarray(np.concatenate(sums) * sizes + self.head_starts)

    def examples(self, chosen: Array) -> list[Example]:
        columns = (self.edges[:-1], self.edges[1:], self.head_starts)
        return [
            Example(self.places[first:end], -1, self.cost, head_start)
            for first, end, head_start in zip(*(x[chosen].tolist() for x in columns), strict=True)
        ]


def log_ratios(unwanted: Sequence[Counts], normal: Counts, vocabulary: Vocabulary) -> Array:
    """Return multinomial Bayes' evidence at each place; 0 for one that was never seen."""
    counts = np.zeros((2, len(vocabulary)), np.float32)
    counts[1, vocabulary.places(normal.ids)] = normal.values
    for category in unwanted:
        counts[0, vocabulary.places(category.ids)] += category.values
    seen = np.flatnonzero(counts.any(axis=0))
    counts = counts[:, seen].astype(float)
    # As if both sides had written as much, or a rare feature would speak for the smaller.
    written = counts.sum(axis=1)
    counts *= written.mean() / np.maximum(written, 1)[:, None]
    bad, good = log_likelihoods(counts, np.ones(2), len(seen), _ALPHA)
    ratios = np.zeros(len(vocabulary), np.float32)
    ratios[seen] = bad - good
    return ratios


def bayes_share(ratios: Array, examples: Sequence[Example], share: float) -> Array:
    """Scale the ratios so that the two sides' mean scores stand `2 * share` apart."""
    sides = [[total(ratios, e.places) for e in examples if e.sign == sign] for sign in (1, -1)]
    if not all(sides):
        return np.zeros_like(ratios)
    gap = math.fsum(sides[0]) / len(sides[0]) - math.fsum(sides[1]) / len(sides[1])
    return ratios * np.float32(2 * share / max(gap, 1.0))


def correction(
    freedom: Array,
    examples: Sequence[Example],
    crowd: Crowd | None = None,
    bias_worth: float = _BIAS,
) -> tuple[Array, float]:
    """Fit a support vector machine by dual coordinate descent (Hsieh and others, 2008).

    Return weights and a bias that score unwanted examples 1 or more, and normal ones -1 or less.
    A weight moves in proportion to its `freedom`. The steps are small, so no thread has to wait.
    """
    weights, bias = np.zeros_like(freedom), 0.0
    joined = np.arange(len(crowd.head_starts) if crowd else 0) % _FIRST_TO_JOIN == 0
    examples = [*examples, *(crowd.examples(joined) if crowd else ())]
    pulls = [0.0] * len(examples)
    order: list[int] = []
    shuffle, add_up = random.Random(0).shuffle, np.add.reduce
    for done in range(_PASSES):
        if crowd and done in _SIFTING_PASSES:
            joining = ~joined & (crowd.scores(weights) + bias > -1)
            joined |= joining
            examples += crowd.examples(joining)
            order += range(len(pulls), len(examples))
            pulls += [0.0] * (len(examples) - len(pulls))
        if done in _FULL_PASSES:
            order = list(range(len(examples)))
        shuffle(order)
        near = []
        for index in order:
            places, sign, cost, head_start = examples[index]
            size, held = scale(places), weights.take(places)
            score = float(add_up(held)) * size + bias + head_start
            slope = sign * score - 1 + pulls[index] / (2 * cost)
            if slope < 0 or pulls[index]:
                free = freedom.take(places)
                curve = float(add_up(free)) * size**2 + bias_worth**2 + 1 / (2 * cost)
                step = max(-slope / curve, -pulls[index])
                pulls[index] += step
                weights.put(places, held + free * (sign * step * size))
                bias += sign * step * bias_worth**2
            if slope < 0.2:
                near.append(index)
        order = near
    return weights, bias
