"""One server's classifier: the shared base, and the lessons that the server added."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.reading import Reading, read
from dechaff.core.settings import Level
from dechaff.core.tokens import Tokenizer
from dechaff.core.verdict import Explanation, Score, Thresholds


class Base(NamedTuple):
    settings: ClassifierSettings
    tokenizer: Tokenizer


class Fit(NamedTuple):
    revision: int


class Model:
    def __init__(self, base: Base) -> None:
        self._base = base
        self._lessons: dict[str, Lesson] = {}
        self._counts: dict[str, Counter[str]] = {}
        self._revision = self._fitted = 0

    @classmethod
    def taught(cls, base: Base, lessons: Iterable[Lesson]) -> Self:
        model = cls(base)
        for lesson in lessons:
            model.learn(lesson)
        model.install(model.refit_job()())
        return model

    def __len__(self) -> int:
        return len(self._lessons)

    @property
    def categories(self) -> list[str]:
        starter = ["scam", "spam", "gambling", "adult", "abuse"] * self._base.settings.starter
        return [NORMAL, *sorted({*starter, *(x.label for x in self._lessons.values())} - {NORMAL})]

    @property
    def stale(self) -> bool:
        return self._revision != self._fitted

    def learn(self, lesson: Lesson) -> None:
        self.forget(text_key(lesson.text))
        self._lessons[text_key(lesson.text)] = lesson
        tokens = self._base.tokenizer(read(lesson.text))
        self._counts.setdefault(lesson.label, Counter()).update(tokens)
        self._revision += 1

    def forget(self, key: str) -> None:
        if lesson := self._lessons.pop(key, None):
            self._counts[lesson.label] -= Counter(self._base.tokenizer(read(lesson.text)))
            self._revision += 1

    def _weights(self, reading: Reading, label: str) -> Counter[str]:
        bad, good = self._counts.get(label, Counter()), self._counts.get(NORMAL, Counter())
        tokens = self._base.tokenizer(reading)
        return Counter({t: math.log((bad[t] + 0.2) / (good[t] + 0.2)) for t in tokens})

    def score(self, reading: Reading) -> Score:
        labels = [label for label, counts in self._counts.items() if counts and label != NORMAL]
        margins = [(self._weights(reading, label).total(), label) for label in labels]
        margin, label = max(margins, default=(0.0, NORMAL))
        return Score(label, margin, bool(self._counts.get(NORMAL)) and margin != 0)

    def explain(self, reading: Reading) -> Explanation:
        label, margin, _ = self.score(reading)
        share = 50 * (1 + math.tanh(margin / 4))
        words = tuple(self._weights(reading, label).most_common(8))
        return Explanation({label: share, NORMAL: 100 - share * (label != NORMAL)}, words)

    def thresholds(self, level: Level) -> Thresholds:
        return Thresholds(6, 12)

    def refit_job(self) -> Callable[[], Fit]:
        fit = Fit(self._revision)
        return lambda: fit

    def install(self, fit: Fit) -> None:
        self._fitted = fit.revision
