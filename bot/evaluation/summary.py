"""Run an evaluation, and gather what it found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dechaff.core.budget import BUDGETS
from dechaff.core.detector import Rules
from dechaff.core.errors import DechaffError
from dechaff.core.lesson import Lesson, text_key
from dechaff.core.model import Base
from dechaff.core.settings import Level
from dechaff.evaluation import metrics, thresholds
from dechaff.evaluation.splits import Split
from dechaff.evaluation.thresholds import Recommendation, ThresholdRow
from dechaff.evaluation.trials import Outcome, shortened, trial


@dataclass(frozen=True)
class Setup:
    method: str
    rounds: int
    seed: int
    messages: int
    repeats_dropped: int
    classifier: str
    starter: bool
    level: Level


@dataclass(frozen=True)
class Summary:
    """Its fields are the keys of `--json`."""

    setup: Setup
    overall: metrics.Rates
    confusion: dict[str, dict[str, int]]
    by_category: dict[str, metrics.CategoryRates]
    by_script: dict[str, metrics.Rates]
    flag_margin: float
    delete_margin: float
    thresholds: list[ThresholdRow]
    recommendation: Recommendation
    false_alarms: list[metrics.Mistake]
    misses: list[metrics.Mistake]
    learning_curve: dict[int, metrics.Rates]  # by number of lessons; only with a report


def distinct(lessons: Iterable[Lesson]) -> list[Lesson]:
    """Keep a text's last label, as teaching does, so that none is both taught and tested."""
    kept = list({text_key(lesson.text): lesson for lesson in lessons}.values())
    if len(kept) < 2:
        raise DechaffError("evaluating takes two or more different messages, to teach and to test")
    return kept


def run(
    splits: Sequence[Split],
    base: Base,
    rules: Rules,
    *,
    with_curve: bool,
    progress: Callable[[int, int], None],
) -> tuple[list[Outcome], dict[int, metrics.Rates]]:
    """Every split's outcomes, and the learning curve. `progress` hears of each round's end."""
    curve = shortened(splits) if with_curve else {}
    total, done = len(splits) + sum(map(len, curve.values())), 0

    def outcomes_of(group: Sequence[Split], *, explain: bool) -> list[Outcome]:
        nonlocal done
        outcomes = []
        for split in group:
            outcomes += trial(split, base, rules, explain=explain)
            done += 1
            progress(done, total)
        return outcomes

    return outcomes_of(splits, explain=True), {
        size: metrics.rates(outcomes_of(group, explain=False)) for size, group in curve.items()
    }


def summarise(
    setup: Setup, outcomes: Sequence[Outcome], curve: dict[int, metrics.Rates]
) -> Summary:
    matrix = metrics.confusion(outcomes)
    current = thresholds.current_thresholds(outcomes)
    advice = thresholds.recommend(outcomes, current, BUDGETS[setup.level])
    return Summary(
        setup=setup,
        overall=metrics.rates(outcomes),
        confusion=matrix,
        by_category=metrics.by_category(matrix),
        by_script=metrics.by_language(outcomes),
        flag_margin=current.flag,
        delete_margin=current.delete,
        thresholds=thresholds.table(outcomes, [*current, advice.flag_margin, advice.delete_margin]),
        recommendation=advice,
        false_alarms=metrics.mistakes(outcomes, unwanted=False),
        misses=metrics.mistakes(outcomes, unwanted=True),
        learning_curve=curve,
    )
