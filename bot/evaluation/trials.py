"""Teach the bot's own detector one part of the messages, and let it judge the other."""

from collections.abc import Sequence
from typing import NamedTuple

from dechaff.core import policy
from dechaff.core.detector import Detector, Rules
from dechaff.core.lesson import NORMAL, Lesson
from dechaff.core.model import Base
from dechaff.core.post import Post
from dechaff.core.reading import read
from dechaff.core.verdict import Action, Verdict
from dechaff.evaluation.splits import Split

_CURVE_SPLITS = 3
_CURVE_SIZES = (0, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)


class Outcome(NamedTuple):
    lesson: Lesson
    verdict: Verdict
    reach: Action  # the most that the classifier could do, were its margin high enough
    words: tuple[tuple[str, float], ...] = ()  # for a mistake

    @property
    def unwanted(self) -> bool:
        return self.lesson.label != NORMAL

    @property
    def hit(self) -> bool:
        return self.verdict.action > Action.ALLOW

    @property
    def judged(self) -> str:
        return self.verdict.category if self.hit else NORMAL


def trial(split: Split, base: Base, rules: Rules, *, explain: bool) -> list[Outcome]:
    """Judge each tested message alone, as a stranger's, in enforce mode."""
    detector = Detector.taught(base, split.taught)
    outcomes = []
    for lesson in split.tested:
        score = detector.model.score(read(lesson.text, rules.links))
        strongest = policy.strongest_action(rules.settings, score.category)
        verdict = detector.judge(Post(lesson.text), rules)
        outcome = Outcome(lesson, verdict, strongest if score.actionable else Action.ALLOW)
        if explain and outcome.hit != outcome.unwanted:
            outcome = outcome._replace(words=detector.explain(lesson.text, rules).words)
        outcomes.append(outcome)
    return outcomes


def shortened(splits: Sequence[Split]) -> dict[int, list[Split]]:
    """The first few splits with ever more of their lessons, by number, for a learning curve."""
    most = min(len(split.taught) for split in splits)
    return {
        size: [Split(split.taught[:size], split.tested) for split in splits[:_CURVE_SPLITS]]
        for size in (*(size for size in _CURVE_SIZES if size < 0.75 * most), most)
    }
