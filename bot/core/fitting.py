"""Fit the starter's weights, and a server's. Slow: never on the event loop."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dechaff.core.categories import side_by_side
from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.freeing import free_gradually
from dechaff.core.lesson import NORMAL
from dechaff.core.reweighting import (
    Crowd,
    Example,
    bayes_share,
    correction,
    log_ratios,
    scale,
    total,
)
from dechaff.core.weights import STEP, Array, Sparse, Table, Vocabulary, blank_table, column_sums

ABUSIVE = "abuse"
Bags = Sequence[tuple[Array, str]]  # each message's features and label
Scores = tuple[float, float, float]  # the starter's, the guarded and the lessons' own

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

_NO_STARTER = blank_table()
_NO_PARDONS = Sparse(np.zeros(0, np.uint32), np.zeros(0, np.float32))


class Starter(NamedTuple):
    """Scores spam of every kind and abuse apart, as they share few signs."""

    table: Array
    biases: Array
    chat: Array  # the features of its normal messages, end to end
    chat_edges: Array
    chat_scores: Array
    unwanted_ids: Array  # its counts by category, side by side
    unwanted_counts: Array

    def both(self, ids: Array) -> tuple[float, float]:
        spam, abuse, _, _ = column_sums(self.table, ids)
        spam_bias, abuse_bias = self.biases.tolist()
        size = STEP * scale(ids)
        return spam * size + spam_bias, abuse * size + abuse_bias


class Taught(NamedTuple):
    """The starter with what lessons add to it: guarded by its chat, and on their own."""

    table: Table = _NO_STARTER
    biases: tuple[float, ...] = (0.0, 0.0, -1.0, 0.0)  # one for each column
    abuse: float = 0.0  # its share of the unwanted lessons
    veto: float = 0.0  # how loudly their own score overrules the starter
    pardons: Sparse = _NO_PARDONS  # off the starter's score, where it suspects normal lessons


def head_starts(spam: float, abuse: float, abuse_share: float) -> Scores:
    """Return what the starter gives each score. Its own verdict is wary, since it has never seen
    this server's chat. To the lessons' own it adds only the kind that they teach."""
    worse = spam if spam > abuse else abuse
    taught_kind = spam + abuse_share * (abuse - spam)
    return TRUST * worse - _WARINESS, IN_GUARDED * worse, IN_OWN * taught_kind


def sign(label: str) -> int:
    return -1 if label == NORMAL else 1


def _vocabulary(counts: ByLabel) -> Vocabulary:
    return Vocabulary(count.ids for count in counts.values())


def fit_starter(bags: Bags, counts: ByLabel) -> Starter:
    vocabulary, weights, biases = _vocabulary(counts), [], []
    for kinds in (counts.keys() - {NORMAL, ABUSIVE}, {ABUSIVE}):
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
        vocabulary.starter_table(*weights),
        np.array(biases),
        np.concatenate(chat),
        np.cumsum([0, *map(len, chat)]),
        np.zeros(0),
        *side_by_side(counts),
    )
    return starter._replace(chat_scores=np.array([max(starter.both(ids)) for ids in chat]))


def fit_lessons(
    bags: Iterable[tuple[Array, str]], counts: ByLabel, starter: Starter | None
) -> Taught:
    if not counts:
        return Taught(starter.table, (*starter.biases.tolist(), -1.0, 0.0)) if starter else Taught()
    vocabulary = _vocabulary(counts)
    unwanted = [count for label, count in counts.items() if label != NORMAL]
    ratios = log_ratios(unwanted, counts.get(NORMAL, NO_COUNTS), vocabulary)
    freedom = np.abs(ratios)
    unwanted_lessons = sum(each.messages for each in unwanted)
    abuse = counts.get(ABUSIVE, NO_COUNTS).messages / max(1, unwanted_lessons)
    for_guarded, for_own, suspected = [], [], []
    for ids, label in bags:
        alone, in_guarded, in_own = head_starts(*starter.both(ids), abuse) if starter else (0, 0, 0)
        lesson = vocabulary.places(ids), sign(label), _LESSON_COST
        for_guarded.append(Example(*lesson, in_guarded))
        for_own.append(Example(*lesson, in_own))
        if label == NORMAL and alone > PARDONED:
            suspected.append(Example(*lesson, alone))
    bayes = bayes_share(ratios, for_own, _LESSON_BAYES)
    own, own_bias = correction(freedom, for_own)
    own += bayes
    free_gradually(for_own)
    if starter is None:
        free_gradually(for_guarded)
        return Taught(vocabulary.taught_table(_NO_STARTER, own, own), (0, 0, own_bias, own_bias))
    # In pieces, since numpy first copies the ids at twice their size.
    said = np.concatenate([*map(vocabulary.places, np.array_split(starter.chat, 32))])
    chat = Crowd(said, starter.chat_edges, _CHAT_COST, IN_GUARDED * starter.chat_scores)
    guarded, bias = correction(freedom, for_guarded, chat)
    guarded += bayes
    free_gradually(for_guarded)
    highest = np.quantile(chat.scores(guarded), 0.99)
    bias = min(bias, _CHAT_CEILING - float(highest))
    veto = _veto(unwanted_lessons, counts.get(NORMAL, NO_COUNTS).messages)
    return Taught(
        vocabulary.taught_table(starter.table, guarded, own),
        (*starter.biases.tolist(), bias, own_bias),
        abuse,
        veto,
        vocabulary.sparse(_pardons(suspected, veto * own, said)),
    )


def _veto(unwanted: int, normal: int) -> float:
    """Lessons that have seen little spam find everything normal, and must not be believed."""
    return VETO * min(1.0, unwanted / max(_VETO_LESSONS, normal / _VETO_BALANCE))


def _pardons(suspected: Sequence[Example], vetoes: Array, chat: Array) -> Array:
    """Clear the normal lessons that the starter suspects, mostly through their rarer features."""
    if not suspected:
        return np.zeros_like(vetoes)
    freedom = (4 / (4 + np.bincount(chat, minlength=len(vetoes)))).astype(np.float32)
    examples = [
        each._replace(
            head_start=each.head_start + min(0, total(vetoes, each.places)) - 1 - PARDONED,
            cost=_PARDON_COST,
        )
        for each in suspected
    ]
    return correction(freedom, examples, bias_worth=0)[0]
