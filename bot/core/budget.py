"""The false-alarm budget: raise the thresholds when a server's own chat would exceed it."""

import math
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import NamedTuple

from dechaff.core.post import Post
from dechaff.core.settings import Level
from dechaff.core.verdict import Score, Thresholds

BUDGETS: dict[Level, float] = {"relaxed": 0.002, "balanced": 0.005, "strict": 0.015}
FULL_SAMPLE = 2000
LEAST_SAMPLE = 200
_AUTHOR_LIMIT = 100
_AUTHOR_HITS = 2  # fewer than _LEAST_HITS, so that nobody can raise a threshold alone
_LEAST_HITS = 3
_TURNOVER = 8  # a full sample takes one message in so many, so that a rush cannot replace it
_KEPT_CHARACTERS = 1000


class Sampled(NamedTuple):
    author_id: int
    channel_id: int
    text: str
    score: Score


def _floor_key(level: Level, category: str) -> str:
    # Apart, so that a server that swears a lot does not go easier on scams.
    return f"{level}:{'abuse' if category == 'abuse' else 'spam'}"


def _hits(scores: list[tuple[int, Score]], level: Level, flag: float) -> dict[str, list[float]]:
    """Return the margins that would be flagged, highest first, and only a few from each author."""
    over = [
        (score, author) for author, score in scores if score.actionable and score.margin >= flag
    ]
    hits: dict[str, list[float]] = {}
    counted: Counter[int] = Counter()
    for score, author in sorted(over, key=lambda hit: -hit[0].margin):
        counted[author] += 1
        if counted[author] <= _AUTHOR_HITS:
            hits.setdefault(_floor_key(level, score.category), []).append(score.margin)
    return hits


class Budget:
    """Holds a sample of regulars' messages, flagged ones included, and the floors it implies."""

    def __init__(self, floors: dict[str, float] | None = None) -> None:
        self.floors = floors or {}
        self.sample: OrderedDict[int, Sampled] = OrderedDict()
        self.capacity = FULL_SAMPLE
        self.unreviewed = 0
        self._passed = 0
        self._authors: Counter[int] = Counter()

    def rise(self, level: Level, category: str, default: Thresholds) -> float:
        """At most as far as the delete threshold, so that nobody can talk the filter off."""
        floor = self.floors.get(_floor_key(level, category), default.flag)
        return max(0.0, min(floor, default.delete) - default.flag)

    def add(self, post: Post, score: Score) -> None:
        crowded = self._authors[post.author_id] >= _AUTHOR_LIMIT
        if crowded or len(self.sample) >= self.capacity:
            self._passed += 1
            if self._passed % _TURNOVER:
                return
        self.drop(post.id)
        if crowded:
            self._drop_oldest_of(post.author_id)
        self.sample[post.id] = Sampled(
            post.author_id, post.channel_id, post.text[:_KEPT_CHARACTERS], score
        )
        self._authors[post.author_id] += 1
        self.unreviewed += 1
        while len(self.sample) > self.capacity:
            self.drop(next(iter(self.sample)))

    def _drop_oldest_of(self, author_id: int) -> None:
        self.drop(next(key for key, entry in self.sample.items() if entry.author_id == author_id))

    def drop(self, message_id: int) -> None:
        if entry := self.sample.pop(message_id, None):
            self._authors[entry.author_id] -= 1
            if not self._authors[entry.author_id]:
                del self._authors[entry.author_id]

    def drop_author(self, author_id: int) -> None:
        while author_id in self._authors:
            self._drop_oldest_of(author_id)

    def review(self, defaults: Callable[[Level], Thresholds]) -> bool:
        """Set the floors from the sample, and say whether they moved."""
        self.unreviewed = 0
        scores = [(entry.author_id, entry.score) for entry in self.sample.values()]
        if len(scores) < LEAST_SAMPLE:
            return False
        # A small sample, as after a restart, is enough to raise a floor but not to drop it.
        floors = {} if len(scores) >= self.capacity // 2 else dict(self.floors)
        for level, budget in BUDGETS.items():
            expected = budget * len(scores)
            allowed = max(0, math.floor(expected - math.sqrt(expected)))  # a confidence bound
            flag = defaults(level).flag
            for key, margins in _hits(scores, level, flag).items():
                if len(margins) > allowed and len(margins) >= _LEAST_HITS:
                    floors[key] = max(
                        floors.get(key, flag), math.nextafter(margins[allowed], math.inf)
                    )
        moved, self.floors = floors != self.floors, floors
        return moved
