"""Count what went right and wrong. A rate with nothing to count is None, never 0."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dechaff.core.lesson import NORMAL
from dechaff.core.verdict import Action
from dechaff.evaluation.trials import Outcome


@dataclass(frozen=True)
class Rates:
    """Unwanted against normal, whatever the category. A hit is a flag or a deletion."""

    unwanted: int
    normal: int
    recall: float | None
    precision: float | None
    deleted: float | None  # of the unwanted
    false_alarms: float | None  # of the normal
    wrongly_deleted: float | None  # of the normal
    error_rate: float | None
    likelier_class_error_rate: float | None  # the textbook's rule: unwanted if the margin is over 0


@dataclass(frozen=True)
class CategoryRates:
    tested: int
    precision: float | None
    recall: float | None
    hit: float | None  # as this category or any other


@dataclass(frozen=True)
class Mistake:
    text: str
    label: str
    action: str
    category: str
    margin: float
    checks: list[str]
    words: tuple[tuple[str, float], ...]


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def rates(outcomes: Sequence[Outcome]) -> Rates:
    unwanted = Counter(outcome.verdict.action for outcome in outcomes if outcome.unwanted)
    normal = Counter(outcome.verdict.action for outcome in outcomes if not outcome.unwanted)
    caught = unwanted.total() - unwanted[Action.ALLOW]
    alarms = normal.total() - normal[Action.ALLOW]
    leaning_wrong = sum((outcome.verdict.margin > 0) != outcome.unwanted for outcome in outcomes)
    return Rates(
        unwanted=unwanted.total(),
        normal=normal.total(),
        recall=share(caught, unwanted.total()),
        precision=share(caught, caught + alarms),
        deleted=share(unwanted[Action.DELETE], unwanted.total()),
        false_alarms=share(alarms, normal.total()),
        wrongly_deleted=share(normal[Action.DELETE], normal.total()),
        error_rate=share(alarms + unwanted[Action.ALLOW], len(outcomes)),
        likelier_class_error_rate=share(leaning_wrong, len(outcomes)),
    )


def by_language(outcomes: Sequence[Outcome]) -> dict[str, Rates]:
    return {
        language: rates([outcome for outcome in outcomes if outcome.verdict.language == language])
        for language in sorted({outcome.verdict.language for outcome in outcomes})
    }


def confusion(outcomes: Sequence[Outcome]) -> dict[str, dict[str, int]]:
    """Counts by label, then by what the message was taken for; `normal` if it was allowed."""
    counts = Counter((outcome.lesson.label, outcome.judged) for outcome in outcomes)
    names = [NORMAL, *sorted({name for pair in counts for name in pair} - {NORMAL})]
    labels = {label for label, _ in counts}
    return {
        label: {judged: counts[label, judged] for judged in names}
        for label in names
        if label in labels
    }


def by_category(matrix: dict[str, dict[str, int]]) -> dict[str, CategoryRates]:
    return {
        label: CategoryRates(
            tested=(tested := sum(row.values())),
            precision=share(row[label], sum(other[label] for other in matrix.values())),
            recall=share(row[label], tested),
            hit=share(tested - row[NORMAL], tested),
        )
        for label, row in matrix.items()
    }


def mistakes(outcomes: Sequence[Outcome], *, unwanted: bool) -> list[Mistake]:
    """The misses or the false alarms, worst first. A message tested often is listed once."""
    wrong = [outcome for outcome in outcomes if outcome.unwanted == unwanted != outcome.hit]
    wrong.sort(key=lambda it: (it.verdict.action, it.verdict.margin), reverse=not unwanted)
    worst: dict[str, Mistake] = {}
    for (text, label), verdict, _, words in wrong:
        checks = [signal.check for signal in verdict.signals]
        worst.setdefault(
            text,
            Mistake(
                text, label, str(verdict.action), verdict.category, verdict.margin, checks, words
            ),
        )
    return list(worst.values())
