"""The default classifier: Bayes log-ratios, reweighted. docs/scoring.md tells how it adds up."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from dechaff.core import bayes, pieces, stretch
from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.features import SIZE, features, is_disguised
from dechaff.core.fitting import (
    ABUSE,
    IN_GUARDED,
    PARDONED,
    TRUST,
    VETO,
    Starter,
    Taught,
    alone,
    fit_lessons,
    head_starts,
    sign,
)
from dechaff.core.lesson import NORMAL
from dechaff.core.reading import Reading
from dechaff.core.reweighting import scale, total
from dechaff.core.settings import Level
from dechaff.core.verdict import Thresholds
from dechaff.core.weights import Array

_MARGIN = 5.0  # for one unit of a fitted score
_LOG_ODDS = 3.25  # likewise, for each of the two scores that make a percentage
_CAUTION = 0.25  # the fitted score at the lowest threshold
_LOWEST = 0.5  # that threshold, as a margin
_DISGUISE = 0.35  # ordinary chat hardly ever wears one
_LESSON_WORTH = 8  # starter messages, in naming the category
_CATEGORY_ALPHA, _CATEGORY_SHARPNESS = 0.5, 2.0

_THRESHOLDS: dict[Level, Thresholds] = {
    "strict": Thresholds(_LOWEST, 2.0),
    "balanced": Thresholds(0.75, 3.0),
    "relaxed": Thresholds(1.75, 4.0),
}
_UNGUARDED = 2.0  # more, without the starter to tell what other chat looks like

_Scores = tuple[float, float, float]  # the starter's, the guarded and the lessons' own


class Reweighted:
    bag = staticmethod(features)

    def __init__(self, shared: ByLabel, counts: ByLabel, starter: Starter | None) -> None:
        self._shared, self._counts, self._starter = shared, counts, starter
        self.install(Taught())

    def fit(self, bags: Iterable[tuple[Array, str]], counts: ByLabel) -> Taught:
        return fit_lessons(bags, counts, self._starter)

    def install(self, taught: Taught) -> None:
        self._taught = taught
        self._nudges: dict[str, Array] = {}
        self._nudged: Array | None = None  # their sum

    def changed(self, key: str, ids: Array, label: str | None) -> None:
        """Stand in for the next refit: move the text's rare features until it scores as taught."""
        if self._nudged is not None and key in self._nudges:
            self._nudged[ids] -= self._nudges.pop(key)
            if not self._nudges:
                self._nudged = None
            if label is None:
                return
        if label is None:
            gap = -total(self._taught.weights, ids)
        else:
            way, (starter, guarded, own) = sign(label), self._scores(ids)
            if label == NORMAL:  # far enough to overrule the starter too
                own = max(own, (starter - PARDONED) / VETO - 1)
            gap = way * complex(max(0, 1 - way * guarded), max(0, 1 - way * own))
        chat = sum(each.get(NORMAL, NO_COUNTS).at(ids) for each in (self._shared, self._counts))
        freedom = 16 / (4 + np.asarray(chat))
        step = gap * scale(ids) / (freedom.sum() * scale(ids) ** 2 + 0.25)
        if self._nudged is None:
            self._nudged = np.zeros(SIZE, np.complex64)
        self._nudges[key] = (freedom * step).astype(np.complex64)
        self._nudged[ids] += self._nudges[key]

    def thresholds(self, level: Level) -> Thresholds:
        flag, delete = default = _THRESHOLDS[level]
        return default if self._starter else Thresholds(flag + _UNGUARDED, delete + _UNGUARDED)

    def score(self, reading: Reading) -> tuple[str, float]:
        margin, _, ids, scores = self._judge(reading)
        if margin <= 0:  # most chat, which need not pay for naming a category
            return NORMAL, margin
        shares = self._categories(ids, scores)
        return max(shares, key=shares.__getitem__, default=NORMAL), margin

    def explain(self, reading: Reading) -> tuple[dict[str, float], dict[str, float]]:
        _, part, ids, scores = self._judge(reading)
        shares = self._categories(ids, scores)
        starter, guarded, own = scores
        if starter > guarded or NORMAL not in self._counts:
            guarded = own = max(starter, guarded)
        unwanted = (1 + math.tanh(_LOG_ODDS * (guarded + own) / 2)) / 2 if shares else 0.0
        shares = {NORMAL: 1 - unwanted} | {name: unwanted * each for name, each in shares.items()}
        return shares, pieces.weigh(part, partial(self._evidence, ids, scores))

    def _judge(self, reading: Reading) -> tuple[float, Reading, Array, _Scores]:
        """Return the margin of the message or of its worst stretch, and what it came from."""
        ids = features(reading)
        extra = _DISGUISE if reading.marks and is_disguised(reading) else 0.0
        whole = self._scores(ids, extra)
        worst = self._margin(*whole), reading, ids, whole
        if stretch.is_long(reading):
            for part in stretch.suspects(reading, self._suspicion):
                ids = features(part)
                scores = self._discounted(self._scores(ids, extra), whole, len(reading.plain))
                if (margin := self._margin(*scores)) > worst[0]:
                    worst = margin, part, ids, scores
        return worst

    def _scores(self, ids: Array, extra: float = 0.0) -> _Scores:
        said = total(self._taught.weights, ids) if self._counts else 0j
        nudged = 0j if self._nudged is None else total(self._nudged, ids)
        taught = said + nudged + self._taught.bias + complex(extra, extra)
        if self._starter is None:
            return -math.inf, taught.imag, taught.imag
        both = self._starter.both(ids)
        taught += head_starts(both, self._taught.abuse)
        start = alone(both) + extra
        if start > PARDONED:  # seldom, so most chat does not pay for the look-up
            start = max(PARDONED, start + total(self._taught.pardons, ids).real)
        vetoed = self._taught.veto * said.imag + VETO * nudged.imag
        return start + min(0.0, vetoed), taught.real, taught.imag

    def _discounted(self, part: _Scores, whole: _Scores, length: int) -> _Scores:
        """Any long text has a worst stretch. It counts as far as it stands out from the rest,
        and for less when little normal talk is known, or there are many to choose from."""
        normal = self._counts.get(NORMAL, NO_COUNTS).messages
        contrast = part[2] - whole[2] if normal or not self._starter else part[0] - whole[0]
        doubt = max(0.0, (0.55 if self._starter else 0.75) - 0.35 * contrast)
        doubt += min(0.3, 15 / (30 + normal))
        doubt += 0.12 * max(0.0, math.log2(length / 800))
        return part[0] - doubt, part[1] - doubt, part[2] - doubt

    def _margin(self, starter: float, guarded: float, own: float) -> float:
        if self._starter is None:
            return _MARGIN * own if self._counts else 0.0
        beyond = _MARGIN * (max(starter, guarded) - _CAUTION)
        if beyond < 0 and NORMAL in self._counts:
            # Lessons alone rank a server's messages best, but know too little other chat to act
            # on. So they move a margin towards the lowest threshold or away, never over it.
            trust = min(self._counts[NORMAL].messages, 15)
            beyond *= 2 / (1 + math.exp(min(own * trust, 30)))
        return _LOWEST + beyond

    def _lesson_weights(self, ids: Array) -> Array:
        weights = self._taught.weights.take(ids)
        return weights if self._nudged is None else weights + self._nudged.take(ids)

    def _suspicion(self, ids: Array) -> Array:
        weights = self._lesson_weights(ids)
        suspicion: Array = weights.imag + 0.3 * weights.real
        if self._starter:
            share = 0.3 if NORMAL in self._counts else 1.0
            suspicion += share * self._starter.weights.take(ids).real
        return suspicion

    def _evidence(self, message: Array, scores: _Scores, ids: Array) -> Array:
        """Return the features' weights in whichever score gave the margin."""
        lessons = self._lesson_weights(ids)
        if self._starter is None:
            weights = lessons.imag
        elif scores[1] >= scores[0]:
            weights = lessons.real + IN_GUARDED * self._starter.evidence(message, ids)
        else:
            opposed = self._lesson_weights(message).imag.sum() < 0
            weights = TRUST * self._starter.evidence(message, ids)
            weights += (
                self._taught.pardons.take(ids).real + self._taught.veto * opposed * lessons.imag
            )
        return np.asarray(weights * (_MARGIN * scale(message)))

    def _categories(self, ids: Array, scores: _Scores) -> dict[str, float]:
        """Share a message among the unwanted categories, by multinomial Bayes."""
        names = sorted({*self._shared, *self._counts} - {NORMAL})
        if not names:
            return {}
        both = [(self._shared.get(x, NO_COUNTS), self._counts.get(x, NO_COUNTS)) for x in names]
        counts = np.array([shared.at(ids) + _LESSON_WORTH * own.at(ids) for shared, own in both])
        totals = np.array([shared.total + _LESSON_WORTH * own.total for shared, own in both])
        seen = counts[:, counts.any(axis=0)]
        # Smoothed in proportion, or small categories win on what nobody has seen much of.
        likelihoods = np.log(seen / totals[:, None] + _CATEGORY_ALPHA / totals.sum())
        # Common features tell the language and the style, not the subject.
        messages = sum(shared.messages + _LESSON_WORTH * own.messages for shared, own in both)
        rarity = np.log1p(messages / seen.sum(axis=0)) / math.log1p(messages)
        odds = likelihoods @ rarity * scale(ids) * _CATEGORY_SHARPNESS
        if self._starter and scores[0] > scores[1]:  # it knows which of its two scores spoke
            start = self._starter.both(ids)
            odds[names.index(ABUSE)] += _MARGIN * (start.imag - start.real)
        return dict(zip(names, bayes.shares(odds).tolist(), strict=True))
