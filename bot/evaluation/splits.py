"""Ways to divide messages into those taught and those tested."""

import random
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from dechaff.core.errors import DechaffError
from dechaff.core.lesson import Lesson


class Split(NamedTuple):
    taught: list[Lesson]  # in random order, so that any prefix is a fair sample
    tested: list[Lesson]


def k_fold(lessons: Sequence[Lesson], folds: int, rng: random.Random) -> list[Split]:
    """Test every message once. Each fold has its share of each category."""
    if folds > len(lessons):
        raise DechaffError(f"{folds} folds need {folds} messages, and there are {len(lessons)}")
    dealt = sorted(_shuffled(lessons, rng), key=lambda lesson: lesson.label)
    parts = [dealt[fold::folds] for fold in range(folds)]
    return [
        Split(_shuffled([*chain(*parts[:fold], *parts[fold + 1 :])], rng), parts[fold])
        for fold in range(folds)
    ]


def hold_out(
    lessons: Sequence[Lesson], repeats: int, test_size: float, rng: random.Random
) -> list[Split]:
    """Test a fresh random sample each time: a share below 1, or a number of messages."""
    wanted = test_size * len(lessons) if test_size < 1 else test_size
    if not 0 < wanted < len(lessons):
        raise DechaffError(
            f"a test size of {test_size:g} leaves nothing to teach or nothing to test: "
            f"there are {len(lessons):,} messages"
        )
    size = min(max(1, round(wanted)), len(lessons) - 1)
    orders = (_shuffled(lessons, rng) for _ in range(repeats))
    return [Split(order[size:], order[:size]) for order in orders]


def bootstrap(lessons: Sequence[Lesson], repeats: int, rng: random.Random) -> list[Split]:
    """Teach a draw with replacement, and test what it left out. A lesson counts only once."""
    splits: list[Split] = []
    while len(splits) < repeats:
        drawn = dict.fromkeys(rng.choices(lessons, k=len(lessons)))
        if left_out := [lesson for lesson in lessons if lesson not in drawn]:
            splits.append(Split(list(drawn), left_out))
    return splits


def _shuffled(lessons: Sequence[Lesson], rng: random.Random) -> list[Lesson]:
    return rng.sample(lessons, len(lessons))
