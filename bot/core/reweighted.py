"""The default classifier: Bayes log-ratios, reweighted. docs/scoring.md tells how it adds up."""

import math
from collections.abc import Iterable

import numpy as np

from dechaff.core import bayes, pieces, stretch
from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.features import SIZE, features
from dechaff.core.fitting import IN_GUARDED, IN_OWN, Starter, Taught, fit_lessons, sign
from dechaff.core.lesson import NORMAL
from dechaff.core.reading import Reading
from dechaff.core.reweighting import scale, total
from dechaff.core.settings import Level
from dechaff.core.verdict import Thresholds
from dechaff.core.weights import Array

LOG_ODDS = 5.0  # for one unit of a fitted score
EVEN = 0.25  # the fitted score at which a message in real chat is as likely unwanted as not
VETO = 3.0
ORDERING = 1.0
STRETCH_PENALTY = 0.15
LESSON_WORTH = 8  # starter messages, in naming the category
_CATEGORY_ALPHA = 0.1

_THRESHOLDS: dict[Level, Thresholds] = {
    "strict": Thresholds(0.0, 1.75),
    "balanced": Thresholds(0.4, 2.25),
    "relaxed": Thresholds(1.25, 3.25),
}
_UNGUARDED = 2.5  # without the starter, nothing tells what other chat looks like


class Reweighted:
    bag = staticmethod(features)

    def __init__(self, shared: ByLabel, counts: ByLabel, starter: Starter | None) -> None:
        self._shared, self._counts, self._starter = shared, counts, starter
        self._taught = Taught()
        self._nudges: dict[str, tuple[Array, Array]] = {}
        self._nudged: Array | None = None  # their sum

    def fit(self, bags: Iterable[tuple[Array, str]], counts: ByLabel) -> Taught:
        return fit_lessons(list(bags), counts, self._starter)

    def install(self, taught: Taught) -> None:
        self._taught, self._nudges, self._nudged = taught, {}, None

    def changed(self, key: str, ids: Array, label: str | None) -> None:
        """Stand in for the next refit: move the text's rare features until it scores as taught."""
        if key in self._nudges and self._nudged is not None:
            self._nudged[ids] -= self._nudges.pop(key)[1]
            if not self._nudges:
                self._nudged = None
            if label is None:
                return
        if label is None:
            gap = -total(self._taught.weights, ids)
        else:
            scores = self._lessons_say(ids) + self._taught.bias
            gap = sign(label) * (1 + 1j) - scores - self._start(ids) * complex(IN_GUARDED, IN_OWN)
            gap = complex(*(part * (part * sign(label) > 0) for part in (gap.real, gap.imag)))
        chat = sum(counts.get(NORMAL, NO_COUNTS).at(ids) for counts in (self._shared, self._counts))
        freedom = 4 / (1 + np.asarray(chat) / 4)
        step = gap * scale(ids) / (freedom.sum() * scale(ids) ** 2 + 0.25)
        if self._nudged is None:
            self._nudged = np.zeros(SIZE, np.complex64)
        self._nudges[key] = ids, (freedom * step).astype(np.complex64)
        self._nudged[ids] += self._nudges[key][1]

    def thresholds(self, level: Level) -> Thresholds:
        flag, delete = default = _THRESHOLDS[level]
        return default if self._starter else Thresholds(flag + _UNGUARDED, delete + _UNGUARDED)

    def score(self, reading: Reading) -> tuple[str, float]:
        margin, _, ids = self._worst(reading)
        if margin < 0:  # most chat, which need not pay for naming a category
            return NORMAL, margin
        shares = self._categories(ids)
        return max(shares, key=shares.__getitem__, default=NORMAL), margin

    def explain(self, reading: Reading) -> tuple[dict[str, float], dict[str, float]]:
        margin, part, ids = self._worst(reading)
        shares = self._categories(ids)
        unwanted = (1 + math.tanh(margin / 2)) / 2 if shares else 0.0
        shares = {NORMAL: 1 - unwanted} | {name: unwanted * share for name, share in shares.items()}
        worth = LOG_ODDS * scale(ids)
        return shares, pieces.weigh(part, lambda each: self._evidence(each, ids) * worth)

    def _worst(self, reading: Reading) -> tuple[float, Reading, Array]:
        ids = features(reading)
        margin = self._margin(ids, 0.0)
        if stretch.is_long(reading):
            part = stretch.worst_stretch(reading, self._suspicion)
            part_ids = features(part)
            if (part_margin := self._margin(part_ids, STRETCH_PENALTY)) > margin:
                return part_margin, part, part_ids
        return margin, reading, ids

    def _start(self, ids: Array) -> float:
        return self._starter.score(ids) if self._starter else 0.0

    def _lessons_say(self, ids: Array) -> complex:
        said = total(self._taught.weights, ids) if self._counts else 0j
        return said if self._nudged is None else said + total(self._nudged, ids)

    def _margin(self, ids: Array, penalty: float) -> float:
        said, bias = self._lessons_say(ids), self._taught.bias
        if self._starter is None:
            return LOG_ODDS * (said.imag + bias.imag - penalty)
        start = self._starter.score(ids)
        guarded = said.real + bias.real + IN_GUARDED * start
        unopposed = start + VETO * min(said.imag, 0.0)
        margin = LOG_ODDS * (max(guarded, unopposed) - EVEN - penalty)
        if margin >= 0 or NORMAL not in self._counts:
            return margin
        # Lessons alone rank a server's messages best, but know too little other chat to act on.
        own = said.imag + bias.imag + IN_OWN * start - penalty
        return (
            margin
            * 2
            / (1 + math.exp(min(own * ORDERING * min(self._counts[NORMAL].messages, 10), 50)))
        )

    def _weights(self, ids: Array) -> Array:
        weights = self._taught.weights.take(ids)
        return weights if self._nudged is None else weights + self._nudged.take(ids)

    def _suspicion(self, ids: Array) -> Array:
        said = self._weights(ids).real if self._counts else 0
        return said + WS * self._starter.weights.take(ids).real if self._starter else said + 0 * ids

    def _evidence(self, ids: Array, message: Array) -> Array:
        """Return the features' weights in whichever score gave the message its margin."""
        weights = self._weights(ids)
        if self._starter is None:
            return weights.imag
        both = total(self._starter.weights, message) + self._starter.bias.item()
        starts = self._starter.weights.take(ids)
        starts = starts.real if both.real >= both.imag else starts.imag
        said, start = self._lessons_say(message), self._start(message)
        if said.real + self._taught.bias.real + IN_GUARDED * start > start + VETO * min(
            said.imag, 0
        ):
            return weights.real + IN_GUARDED * starts
        return starts + VETO * weights.imag * (said.imag < 0)

    def _categories(self, ids: Array) -> dict[str, float]:
        """Share a message among the unwanted categories, by multinomial Bayes."""
        names = sorted({*self._shared, *self._counts} - {NORMAL})
        if not names:
            return {}
        both = [(self._shared.get(x, NO_COUNTS), self._counts.get(x, NO_COUNTS)) for x in names]
        counts = np.array([shared.at(ids) + LESSON_WORTH * own.at(ids) for shared, own in both])
        totals = np.array([shared.total + LESSON_WORTH * own.total for shared, own in both])
        weights = bayes.log_likelihoods(
            counts[:, counts.any(axis=0)], totals, SIZE // 8, _CATEGORY_ALPHA
        )
        return dict(
            zip(names, bayes.shares(weights.sum(axis=1) * scale(ids)).tolist(), strict=True)
        )


WS = 0.5
