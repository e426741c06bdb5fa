"""Plain naive Bayes on words, with every textbook option."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from dechaff.core import bayes
from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.fitting import Taught
from dechaff.core.lesson import NORMAL
from dechaff.core.reading import Reading
from dechaff.core.settings import Level
from dechaff.core.tokens import Tokenizer
from dechaff.core.verdict import Thresholds
from dechaff.core.weights import Array

_THRESHOLDS = {"difference": Thresholds(10.0, 25.0), "relative": Thresholds(0.15, 0.3)}
_CAUTION: dict[Level, float] = {"strict": 0.75, "balanced": 1.0, "relaxed": 1.5}


@lru_cache(maxsize=20_000)
def _word_id(word: str) -> bytes:
    return blake2b(word.encode(errors="replace"), digest_size=8).digest()


def _word_ids(words: Iterable[str]) -> Array:
    return np.frombuffer(b"".join(map(_word_id, words)), "<u8")


class _Table(NamedTuple):
    labels: list[str]
    vocabulary: Array
    weights: Array
    priors: Array
    unit: float  # what normalising the weights did to the size of a margin


class Textbook:
    """Follows the counts at once, so there is nothing to fit."""

    def __init__(self, shared: ByLabel, counts: ByLabel, tokenizer: Tokenizer) -> None:
        self._shared, self._counts, self._tokenizer = shared, counts, tokenizer
        self._settings = tokenizer.settings
        self._built: _Table | None = None

    def bag(self, reading: Reading) -> Array:
        return _word_ids(self._words(reading))

    def fit(self, bags: Iterable[tuple[Array, str]], counts: ByLabel) -> Taught:
        return Taught()

    def install(self, taught: Taught) -> None:
        self._table()

    def changed(self, key: str, ids: Array, label: str | None) -> None:
        self._built = None

    def thresholds(self, level: Level) -> Thresholds:
        form = self._settings.margin
        unit = _CAUTION[level] * (self._table().unit if form == "difference" else 1.0)
        return Thresholds(*(margin * unit for margin in _THRESHOLDS[form]))

    def scores(self, reading: Reading) -> dict[str, float]:
        """Return each category's log score."""
        table = self._table()
        scores = table.priors + self._weights(self.bag(reading)).sum(axis=1)
        return dict(zip(table.labels, scores.tolist(), strict=True))

    def score(self, reading: Reading, leanings: bool = True) -> tuple[str, float]:
        scores = self.scores(reading)
        normal = scores.pop(NORMAL, None)
        category = max(scores, key=scores.__getitem__, default=NORMAL)
        if normal is None or not scores:
            return category, 0.0
        margin = scores[category] - normal
        if self._settings.margin == "relative":
            return category, margin / (abs(scores[category]) or 1.0)
        return category, margin

    def explain(self, reading: Reading) -> tuple[dict[str, float], dict[str, float]]:
        scores = self.scores(reading) or {NORMAL: 0.0}
        shares = dict(zip(scores, bayes.shares(np.array([*scores.values()])).tolist(), strict=True))
        labels, words = self._table().labels, self._words(reading)
        found: dict[str, float] = {}
        if NORMAL in labels:
            weights = self._weights(_word_ids(words))
            against = weights[labels.index(self.score(reading)[0])] - weights[labels.index(NORMAL)]
            for word, weight in zip(words, against.tolist(), strict=True):
                if weight:
                    found[word] = found.get(word, 0.0) + weight
        return {NORMAL: 0.0} | shares, found

    def _words(self, reading: Reading) -> list[str]:
        words = self._tokenizer(reading)
        return list(dict.fromkeys(words)) if self._settings.counting == "presence" else words

    def _weights(self, ids: Array) -> Array:
        """Return a column for each word; zeros for one that no category has seen."""
        table = self._table()
        if not len(table.vocabulary):
            return np.zeros((len(table.labels), len(ids)))
        places = table.vocabulary.searchsorted(ids)
        known: Array = table.vocabulary.take(places, mode="clip") == ids
        return table.weights.take(places, axis=1, mode="clip") * known

    def _table(self) -> _Table:
        if self._built is None:
            self._built = self._build()
        return self._built

    def _build(self) -> _Table:
        settings = self._settings
        labels = sorted({*self._shared, *self._counts})
        merged = [
            self._shared.get(x, NO_COUNTS).plus(self._counts.get(x, NO_COUNTS)) for x in labels
        ]
        ids = np.sort(np.concatenate([np.zeros(0, "<u8"), *(each.ids for each in merged)]))
        vocabulary = np.concatenate([ids[:1], ids[1:][ids[1:] != ids[:-1]]])
        counts = np.zeros((len(labels), len(vocabulary)))
        for row, each in zip(counts, merged, strict=True):
            row[vocabulary.searchsorted(each.ids)] = each.values
        if settings.drop_most_frequent:
            frequent = np.argsort(-counts.sum(axis=0), kind="stable")[: settings.drop_most_frequent]
            vocabulary, counts = (
                np.delete(vocabulary, frequent),
                np.delete(counts, frequent, axis=1),
            )
        if settings.method == "multinomial":
            weights = bayes.multinomial_weights(counts, settings.alpha)
            priors = self._priors(labels, [each.messages for each in merged])
            return _Table(labels, vocabulary, weights, priors, 1.0)
        weights, unit = bayes.complement_weights(counts, settings.alpha), 1.0
        if settings.normalise_weights and weights.any():
            sums = weights.sum(axis=1, keepdims=True)
            weights, unit = weights / sums, float(1 / sums.mean())
        return _Table(labels, vocabulary, weights, np.zeros(len(labels)), unit)

    def _priors(self, labels: list[str], messages: list[int]) -> Array:
        prior = self._settings.prior
        if isinstance(prior, dict):
            sizes = np.array([prior.get(x, min(prior.values(), default=1.0)) for x in labels])
        elif prior == "uniform":
            sizes = np.ones(len(labels))
        else:
            sizes = np.array(messages) + self._settings.alpha * self._settings.smooth_prior
        return np.asarray(np.log(sizes / sizes.sum()))
