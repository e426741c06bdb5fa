"""Fit the starter's weights, and a server's. Slow: never on the event loop."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.features import SIZE
from dechaff.core.lesson import NORMAL
from dechaff.core.reweighting import Example, bayes_share, correction, log_ratios, total, totals
from dechaff.core.weights import Array, Sparse, Vocabulary, Weights

ABUSE = "abuse"
Bags = Sequence[tuple[Array, str]]  # each message's features and label

# The starter's share in a server's two scores.
IN_GUARDED = 0.3
IN_OWN = 0.1

# The cost of a mistake, and plain Bayes' share in the result.
_STARTER_COST, _STARTER_BAYES = 1.0, 0.4
_LESSON_COST, _LESSON_BAYES = 2.0, 0.3
_CHAT_COST = 0.3
_CHAT_CEILING = -0.45  # for 99% of the starter's chat; new chat scores higher

TRUST, _WARINESS = 0.85, 0.055
VETO = 3.5
_VETO_LESSONS, _VETO_BALANCE = 20, 4  # unwanted lessons for a full veto, and normal ones for each
_PARDON_COST = 20.0
PARDONED = -0.1  # where a normal lesson's starter score ends up

_NO_WEIGHTS = Sparse(np.zeros(0, np.uint32), np.zeros(0, np.complex64))


class Starter(NamedTuple):
    """Scores spam of every kind (real) and abuse (imaginary) apart, as they share few signs."""

    weights: Array
    bias: Array
    chat: Array  # the features of its normal messages, end to end
    chat_edges: Array
    chat_scores: Array

    def both(self, ids: Array) -> complex:
        return total(self.weights, ids) + complex(self.bias.item())

    def score(self, ids: Array) -> float:
        both = self.both(ids)
        return max(both.real, both.imag)

    def evidence(self, message: Array, ids: Array) -> Array:
        """Return the features' weights in whichever of the two scores the message higher."""
        both, weights = self.both(message), self.weights.take(ids)
        return weights.real if both.real >= both.imag else weights.imag


class Taught(NamedTuple):
    """What lessons add: guarded by the starter's chat (real), and on their own (imaginary)."""

    weights: Weights = _NO_WEIGHTS
    bias: complex = -1.0
    abuse: float = 0.0  # its share of the unwanted lessons
    veto: float = 0.0  # how loudly their own score overrules the starter
    pardons: Weights = _NO_WEIGHTS  # off the starter's score, where it suspects normal lessons


def alone(both: complex) -> float:
    """Return the starter's own verdict, wary since it has never seen this server's chat."""
    return TRUST * max(both.real, both.imag) - _WARINESS


def head_starts(both: complex, abuse: float) -> complex:
    """Return what the starter adds to each score. To their own, only the kind that they teach."""
    taught_kind = abuse * both.imag + (1 - abuse) * both.real
    return complex(IN_GUARDED * max(both.real, both.imag), IN_OWN * taught_kind)


def sign(label: str) -> int:
    return -1 if label == NORMAL else 1


def _vocabulary(counts: ByLabel) -> Vocabulary:
    return Vocabulary((count.ids for count in counts.values()), SIZE)


def fit_starter(bags: Bags, counts: ByLabel) -> Starter:
    vocabulary, weights, biases = _vocabulary(counts), [], []
    for kinds in (counts.keys() - {NORMAL, ABUSE}, {ABUSE}):
        ratios = log_ratios([counts[label] for label in kinds], counts[NORMAL], vocabulary)
        examples = [
            Example(vocabulary.places(ids), sign(label), _STARTER_COST)
            for ids, label in bags
            if label == NORMAL or label in kinds
        ]
        corrected, bias = correction(ratios**2, examples)
        weights.append(corrected + bayes_share(ratios, examples, _STARTER_BAYES))
        biases.append(bias)
    chat = [ids for ids, label in bags if label == NORMAL]
    starter = Starter(
        vocabulary.dense(*weights),
        np.array(complex(*biases)),
        np.concatenate(chat),
        np.cumsum([0, *map(len, chat)]),
        chat_scores=np.zeros(0),
    )
    return starter._replace(chat_scores=np.array([*map(starter.score, chat)]))


def fit_lessons(
    bags: Iterable[tuple[Array, str]], counts: ByLabel, starter: Starter | None
) -> Taught:
    if not counts:
        return Taught()
    vocabulary = _vocabulary(counts)
    unwanted = [count for label, count in counts.items() if label != NORMAL]
    ratios = log_ratios(unwanted, counts.get(NORMAL, NO_COUNTS), vocabulary)
    freedom = np.abs(ratios)
    unwanted_lessons = sum(each.messages for each in unwanted)
    abuse = counts.get(ABUSE, NO_COUNTS).messages / max(1, unwanted_lessons)
    for_guarded, for_own, suspected = [], [], []
    for ids, label in bags:
        both = starter.both(ids) if starter else 0j
        start = head_starts(both, abuse)
        for_guarded.append(Example(vocabulary.places(ids), sign(label), _LESSON_COST, start.real))
        for_own.append(for_guarded[-1]._replace(head_start=start.imag))
        if label == NORMAL and alone(both) > PARDONED:
            suspected.append(for_own[-1]._replace(head_start=alone(both)))
    bayes = bayes_share(ratios, for_own, _LESSON_BAYES)
    own, own_bias = correction(freedom, for_own)
    own += bayes
    if starter is None:
        return Taught(vocabulary.weights(own, own), complex(own_bias, own_bias))
    said = vocabulary.places(starter.chat)
    edges, starts = starter.chat_edges, IN_GUARDED * starter.chat_scores
    chat = [
        Example(said[first:end], -1, _CHAT_COST, start)
        for (first, end), start in zip(pairwise(edges.tolist()), starts.tolist(), strict=True)
    ]
    guarded, bias = correction(freedom, for_guarded + chat)
    guarded += bayes
    highest = np.quantile(totals(guarded, said, edges) + starts, 0.99)
    bias = min(bias, _CHAT_CEILING - float(highest))
    veto = _veto(unwanted_lessons, counts.get(NORMAL, NO_COUNTS).messages)
    pardons = _pardons(suspected, veto * own, said)
    return Taught(
        vocabulary.weights(guarded, own),
        complex(bias, own_bias),
        abuse,
        veto,
        vocabulary.weights(pardons, np.zeros_like(pardons)),
    )


def _veto(unwanted: int, normal: int) -> float:
    """Lessons that have seen little spam find everything normal, and must not be believed."""
    return VETO * min(1.0, unwanted / max(_VETO_LESSONS, normal / _VETO_BALANCE))


def _pardons(suspected: Sequence[Example], vetoes: Array, chat: Array) -> Array:
    """Clear the normal lessons that the starter suspects, mostly through their rarer features."""
    freedom = (4 / (4 + np.bincount(chat, minlength=len(vetoes)))).astype(np.float32)
    examples = [
        each._replace(
            head_start=each.head_start + min(0, total(vetoes, each.places).real) - 1 - PARDONED,
            cost=_PARDON_COST,
        )
        for each in suspected
    ]
    return correction(freedom, examples, bias_worth=0)[0]
