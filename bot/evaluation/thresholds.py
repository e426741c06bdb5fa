"""What other thresholds would have done, and which the evidence supports."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from dechaff.core.verdict import Action, Thresholds
from dechaff.evaluation.metrics import share
from dechaff.evaluation.trials import Outcome

_Z = 1.645  # 95%, one-sided
_TABLE_RATES = (0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0)
_DELETE_SHARE_OF_BUDGET = 0.1


@dataclass(frozen=True)
class ThresholdRow:
    margin: float
    recall: float | None
    precision: float | None
    false_alarms: float | None
    false_alarms_at_most: float | None  # with 95% confidence


@dataclass(frozen=True)
class Recommendation:
    flag_margin: float
    delete_margin: float
    reason: str


class Margins:
    """The margins on which the classifier alone could take an action, ready for any threshold."""

    def __init__(self, outcomes: Sequence[Outcome], action: Action) -> None:
        able = [outcome for outcome in outcomes if outcome.reach >= action]
        self.unwanted = sorted(outcome.verdict.margin for outcome in able if outcome.unwanted)
        self.normal = sorted(outcome.verdict.margin for outcome in able if not outcome.unwanted)
        self._all_unwanted = sum(outcome.unwanted for outcome in outcomes)
        self._all_normal = len(outcomes) - self._all_unwanted
        # Testing a message again is no new evidence.
        self.evidence = len({outcome.lesson for outcome in outcomes if not outcome.unwanted})

    def at(self, margin: float) -> ThresholdRow:
        caught = len(self.unwanted) - bisect_left(self.unwanted, margin)
        alarms = len(self.normal) - bisect_left(self.normal, margin)
        rate = share(alarms, self._all_normal)
        bound = None if rate is None else _upper_bound(rate, self.evidence)
        recall = share(caught, self._all_unwanted)
        return ThresholdRow(margin, recall, share(caught, caught + alarms), rate, bound)

    def for_rate(self, rate: float) -> float | None:
        """The lowest threshold that hits no more than this share of the normal messages."""
        allowed = math.floor(rate * self._all_normal)
        return _just_above(self.normal[-allowed - 1]) if allowed < len(self.normal) else None

    def supported(self, current: float, budget: float) -> float:
        """Lower a threshold only on proof, but raise it as soon as it is seen to hit too much."""
        for margin in map(_just_above, self.normal):
            if (self.at(margin).false_alarms_at_most or 0) <= budget:
                if margin < current:
                    return self._halfway_to_next_catch(margin, current)
                break
        return max(current, current if (least := self.for_rate(budget)) is None else least)

    def _halfway_to_next_catch(self, margin: float, current: float) -> float:
        """A threshold that catches no more than a higher one is only riskier."""
        first = bisect_left(self.unwanted, margin)
        if first == len(self.unwanted) or self.unwanted[first] >= current:
            return current
        return max(margin, round((margin + self.unwanted[first]) / 2 - 0.0005, 3))


def current_thresholds(outcomes: Sequence[Outcome]) -> Thresholds:
    """The usual ones, for they can differ by category and by what was taught."""
    flags, deletes = zip(*(outcome.verdict.thresholds for outcome in outcomes), strict=True)
    return Thresholds(median(flags), median(deletes))


def recommend(outcomes: Sequence[Outcome], current: Thresholds, budget: float) -> Recommendation:
    flags, deletes = Margins(outcomes, Action.FLAG), Margins(outcomes, Action.DELETE)
    flag = flags.supported(current.flag, budget)
    delete = max(flag, deletes.supported(current.delete, budget * _DELETE_SHARE_OF_BUDGET))
    needed = math.ceil(_Z**2 * (1 - budget) / budget)
    if flag > current.flag or delete > current.delete:
        reason = (
            f"the present ones hit more normal messages than the budget allows "
            f"({budget:.1%} flagged, {budget * _DELETE_SHARE_OF_BUDGET:.2%} deleted)"
        )
    elif (flag, delete) != current:
        reason = f"they catch more, and with 95% confidence hit at most {budget:.1%} of such chat"
    elif flags.evidence < needed:
        reason = f"it takes {needed:,} normal messages to show that lower ones are safe"
    else:
        reason = f"no lower ones are shown to catch more and hit at most {budget:.1%} of such chat"
    return Recommendation(flag, delete, reason)


def table(outcomes: Sequence[Outcome], including: Sequence[float]) -> list[ThresholdRow]:
    margins = Margins(outcomes, Action.FLAG)
    steps = {margins.for_rate(rate) for rate in _TABLE_RATES}
    return [margins.at(step) for step in sorted({*including, *(s for s in steps if s is not None)})]


def _just_above(margin: float) -> float:
    return (math.floor(margin * 1000) + 1) / 1000


def _upper_bound(rate: float, messages: int) -> float:
    """Wilson's score interval, which stays sound at a rate of zero."""
    weight = _Z**2 / messages
    spread = math.sqrt(weight * rate * (1 - rate) + weight**2 / 4)
    return (rate + weight / 2 + spread) / (1 + weight)
