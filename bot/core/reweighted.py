"""The default classifier: Bayes log-ratios, reweighted. docs/scoring.md tells how it adds up."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from dechaff.core import bayes, categories, pieces, stretch
from dechaff.core.counts import NO_COUNTS, ByLabel
from dechaff.core.features import features, is_disguised
from dechaff.core.fitting import (
    ABUSIVE,
    IN_GUARDED,
    PARDONED,
    TRUST,
    VETO,
    Scores,
    Starter,
    Taught,
    fit_lessons,
    head_starts,
    sign,
)
from dechaff.core.lesson import NORMAL
from dechaff.core.reading import Reading
from dechaff.core.reweighting import scale, total
from dechaff.core.settings import Level
from dechaff.core.verdict import Thresholds
from dechaff.core.weights import ABUSE, GUARDED, OWN, SIZE, SPAM, STEP, Array, Sparse, column_sums

_MARGIN = 5.0  # for one unit of a fitted score
_LOG_ODDS = 3.25  # likewise, for each of the two scores that make a percentage
_CAUTION = 0.25  # the fitted score at the lowest threshold
_LOWEST = 0.5  # that threshold, as a margin
_SHORT_OF_IT = 1e-16  # keeps a margin under it where `tanh` rounds to 1
_DISGUISE = 0.35  # ordinary chat hardly ever wears one
_FULL_TRUST = 15  # normal lessons

_THRESHOLDS: dict[Level, Thresholds] = {
    "strict": Thresholds(_LOWEST, 2.0),
    "balanced": Thresholds(0.75, 3.0),
    "relaxed": Thresholds(1.75, 4.0),
}
_UNGUARDED = 2.0  # more, without the starter to tell what other chat looks like

# Each column's share in finding a stretch, without normal lessons and with them.
_SUSPICION = np.array([(1, 0, 0.3, 1), (0.3, 0, 0.3, 1)], np.float32) * STEP


class Reweighted:
    bag = staticmethod(features)

    def __init__(self, shared: ByLabel, counts: ByLabel, starter: Starter | None) -> None:
        self._shared, self._counts, self._starter = shared, counts, starter
        self.install(self.fit((), {}))

    def fit(self, bags: Iterable[tuple[Array, str]], counts: ByLabel) -> Taught:
        return fit_lessons(bags, counts, self._starter)

    def install(self, taught: Taught) -> None:
        self._table, self._biases, self._abuse_share, self._veto, self._pardons = taught
        self._nudges: dict[str, Array] = {}
        self._nudged: Array | None = None  # their sum: a guarded and an own weight by feature

    def changed(self, key: str, ids: Array, label: str | None) -> None:
        """Stand in for the next refit: move the text's rare features until it scores as taught."""
        if self._nudged is not None and key in self._nudges:
            self._nudged[ids] -= self._nudges.pop(key)
            if not self._nudges:
                self._nudged = None
            if label is None:
                return
        size = scale(ids)
        if label is None:
            gaps = [-each * STEP * size for each in column_sums(self._table, ids)[GUARDED:]]
        else:
            way, (starter, guarded, own) = sign(label), self._scores(ids)
            if label == NORMAL:  # far enough to overrule the starter too
                own = max(own, (starter - PARDONED) / VETO - 1)
            gaps = [way * max(0, 1 - way * score) for score in (guarded, own)]
        chat = sum(each.get(NORMAL, NO_COUNTS).at(ids) for each in (self._shared, self._counts))
        freedom = 16 / (4 + np.asarray(chat))
        step = size / STEP / (freedom.sum() * size**2 + 0.25)
        if self._nudged is None:
            self._nudged = np.zeros((SIZE, 2), np.float32)
        self._nudges[key] = np.outer(freedom * step, gaps).astype(np.float32)
        self._nudged[ids] += self._nudges[key]

    def thresholds(self, level: Level) -> Thresholds:
        flag, delete = default = _THRESHOLDS[level]
        return default if self._starter else Thresholds(flag + _UNGUARDED, delete + _UNGUARDED)

    def score(self, reading: Reading, leanings: bool) -> tuple[str, float]:
        margin, _, ids, scores = self._judge(reading)
        if margin <= 0 or (margin < _LOWEST and not leanings):  # naming costs more than scoring
            return NORMAL, margin
        names, odds = self._categories(ids, scores)
        return names[int(odds.argmax())] if names else NORMAL, margin

    def explain(self, reading: Reading) -> tuple[dict[str, float], dict[str, float]]:
        _, part, ids, scores = self._judge(reading)
        starter, guarded, own = scores
        if starter > guarded or NORMAL not in self._counts:
            guarded = own = max(starter, guarded)
        names, odds = self._categories(ids, scores)
        unwanted = (1 + math.tanh(_LOG_ODDS * (guarded + own) / 2)) / 2 if names else 0.0
        shares = (unwanted * bayes.shares(odds)).tolist() if names else []
        by_name = {NORMAL: 1 - unwanted} | dict(sorted(zip(names, shares, strict=True)))
        return by_name, pieces.weigh(part, self._evidence(ids, scores))

    def _judge(self, reading: Reading) -> tuple[float, Reading, Array, Scores]:
        """Return the margin of the message or of its worst stretch, and what it came from."""
        ids = features(reading)
        extra = _DISGUISE if reading.marks and is_disguised(reading) else 0.0
        whole = self._scores(ids, extra)
        worst = self._margin(whole), reading, ids, whole
        if stretch.is_long(reading):
            for part in stretch.suspects(reading, self._suspicion):
                ids = features(part)
                scores = self._discounted(self._scores(ids, extra), whole, len(reading.plain))
                if (margin := self._margin(scores)) > worst[0]:
                    worst = margin, part, ids, scores
        return worst

    def _scores(self, ids: Array, extra: float = 0.0) -> Scores:
        spam, abuse, guarded, own = column_sums(self._table, ids)
        if not self._counts:  # the last lesson is forgotten, and its refit still to come
            guarded = own = 0.0
        vetoed = self._veto * own
        if self._nudged is not None:
            more_guarded, more_own = column_sums(self._nudged, ids)
            guarded, own, vetoed = guarded + more_guarded, own + more_own, vetoed + VETO * more_own
        size = STEP * scale(ids)
        spam_bias, abuse_bias, guarded_bias, own_bias = self._biases
        own = own * size + own_bias + extra
        if self._starter is None:
            return -math.inf, own, own
        start, in_guarded, in_own = head_starts(
            spam * size + spam_bias, abuse * size + abuse_bias, self._abuse_share
        )
        start += extra
        if start > PARDONED:  # seldom, so most chat does not pay for the look-up
            start = max(PARDONED, start + total(self._pardons, ids))
        if vetoed < 0:
            start += vetoed * size
        return start, guarded * size + guarded_bias + extra + in_guarded, own + in_own

    def _discounted(self, part: Scores, whole: Scores, length: int) -> Scores:
        """Any long text has a worst stretch. It counts as far as it stands out from the rest,
        and for less when little normal talk is known, or there are many to choose from."""
        normal = self._counts.get(NORMAL, NO_COUNTS).messages
        contrast = part[2] - whole[2] if normal or not self._starter else part[0] - whole[0]
        doubt = max(0.0, (0.55 if self._starter else 0.75) - 0.35 * contrast)
        doubt += min(0.3, 15 / (30 + normal))
        doubt += 0.12 * max(0.0, math.log2(length / 800))
        return part[0] - doubt, part[1] - doubt, part[2] - doubt

    def _margin(self, scores: Scores) -> float:
        starter, guarded, own = scores
        if self._starter is None:
            return _MARGIN * own if self._counts else 0.0
        beyond = _MARGIN * ((starter if starter > guarded else guarded) - _CAUTION)
        if beyond < 0 and (normal := self._counts.get(NORMAL)):
            # Lessons alone rank a server's messages best, but know too little other chat to act
            # on. So they move a margin towards the lowest threshold or away, never over it.
            trust = normal.messages if normal.messages < _FULL_TRUST else _FULL_TRUST
            beyond = beyond * (1 - math.tanh(own * trust / 2)) - _SHORT_OF_IT
        return _LOWEST + beyond

    def _rows(self, ids: Array) -> Array:
        rows = self._table.take(ids, 0).astype(np.float32)
        if self._nudged is not None:
            rows[:, GUARDED:] += self._nudged.take(ids, 0)
        return rows

    def _suspicion(self, ids: Array) -> Array:
        suspicion: Array = self._rows(ids).dot(_SUSPICION[int(NORMAL in self._counts)])
        return suspicion

    def _evidence(self, message: Array, scores: Scores) -> pieces.Weigh:
        """Weigh features as they count in whichever score gave the message its margin."""
        shares, pardoned = np.zeros(4), False
        if self._starter is None:
            shares[OWN] = 1
        else:
            spam, abuse = self._starter.both(message)
            kind = SPAM if spam >= abuse else ABUSE
            if pardoned := scores[0] > scores[1]:
                shares[kind] = TRUST
                shares[OWN] = self._veto * (self._rows(message)[:, OWN].sum() < 0)
            else:
                shares[kind], shares[GUARDED] = IN_GUARDED, 1
        size = _MARGIN * scale(message)

        def weigh(ids: Array) -> Array:
            weights: Array = self._rows(ids).dot(shares * STEP)
            if pardoned:
                weights += self._pardons.take(ids)
            return weights * size

        return weigh

    def _categories(self, ids: Array, scores: Scores) -> tuple[Sequence[str], Array]:
        starter = self._starter
        rows = Sparse(starter.unwanted_ids, starter.unwanted_counts) if starter else None
        names, odds = categories.log_odds(ids, self._shared, rows, self._counts)
        if starter and scores[0] > scores[1]:  # it knows which of its two scores spoke
            spam, abuse = starter.both(ids)
            odds[names.index(ABUSIVE)] += _MARGIN * (abuse - spam)
        return names, odds
