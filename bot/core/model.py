"""One server's classifier: the base that all servers share, and the lessons that it added."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, Self

from dechaff.core.counts import NO_COUNTS, ByLabel, Counts
from dechaff.core.fitting import Starter, Taught, fit_starter
from dechaff.core.freeing import free_gradually
from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.reading import Reading, read
from dechaff.core.reweighted import Reweighted
from dechaff.core.settings import Level
from dechaff.core.textbook import Textbook
from dechaff.core.tokens import Tokenizer
from dechaff.core.verdict import Explanation, Score, Thresholds
from dechaff.core.weights import Array

LEAST_NORMAL = 10  # examples in a message's script, or one advert would make the script suspect
LEAST_UNWANTED = 3
_WORDS_SHOWN = 12
_REPLAYED = 50  # changes made during a refit

OnRead = Callable[[Lesson, Reading], None]  # for whoever else needs each lesson read


class Base(NamedTuple):
    tokenizer: Tokenizer | None = None  # for the textbook methods
    counts: ByLabel = MappingProxyType({})  # the starter's, like the rest
    scripts: Mapping[str, int] = MappingProxyType({})
    starter: Starter | None = None

    def started(self, examples: Sequence[Lesson]) -> Self:
        """Return this base with a starter model, made from the examples."""
        bags, counts, scripts = _count(_classifier(self, {}), examples)
        starter = None if self.tokenizer else fit_starter(bags, counts)
        return self._replace(counts=counts, scripts=scripts, starter=starter)


class Fit(NamedTuple):
    revision: int
    taught: Taught


def _script(reading: Reading) -> str:
    if reading.language != "other":
        return reading.language
    letters = sorted(filter(str.isalpha, reading.plain[:200])) or ["a"]
    return unicodedata.name(letters[len(letters) * 3 // 4], "?").split()[0]


def _classifier(base: Base, counts: ByLabel) -> Reweighted | Textbook:
    if base.tokenizer:
        return Textbook(base.counts, counts, base.tokenizer)
    return Reweighted(base.counts, counts, base.starter)


def _count(
    classifier: Reweighted | Textbook, lessons: Iterable[Lesson], on_read: OnRead | None = None
) -> tuple[list[tuple[Array, str]], dict[str, Counts], Counter[str]]:
    bags, by_label, scripts = [], defaultdict(list), Counter[str]()
    for lesson in lessons:
        reading, label = read(lesson.text), lesson.label
        if on_read:
            on_read(lesson, reading)
        ids = classifier.bag(reading)
        bags.append((ids, label))
        by_label[label].append(ids)
        scripts[_script(reading)] += label == NORMAL
    return bags, {label: Counts.of(each) for label, each in by_label.items()}, scripts


class Model:
    """Counts change with each lesson. Once a refit is installed, the scores are a function of
    the lessons alone, whatever their order and whatever was forgotten."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._started = bool(base.counts)
        self._lessons: dict[str, Lesson] = {}
        self._counts: dict[str, Counts] = {}
        self._scripts = Counter(base.scripts)  # how many normal examples each has
        self._classifier = _classifier(base, self._counts)
        self._revision = 0
        self._unfitted: list[tuple[int, str, str, str | None]] = []  # revision, key, text, label

    @classmethod
    def taught(cls, base: Base, lessons: Iterable[Lesson], on_read: OnRead | None = None) -> Self:
        """Build a settled model. Slow: keep it off the event loop."""
        model = cls(base)
        model._lessons = {text_key(lesson.text): lesson for lesson in lessons}
        bags, counts, scripts = _count(model._classifier, _in_order(model._lessons), on_read)
        model._counts.update(counts)
        model._scripts.update(scripts)
        model._classifier.install(model._classifier.fit(bags, counts))
        free_gradually(bags)
        return model

    def __len__(self) -> int:
        return len(self._lessons)

    @property
    def categories(self) -> list[str]:
        return [NORMAL, *sorted({*self._base.counts, *self._counts} - {NORMAL})]

    @property
    def stale(self) -> bool:
        return bool(self._unfitted)

    def learn(self, lesson: Lesson) -> None:
        key = text_key(lesson.text)
        if self._lessons.get(key) != lesson:
            self.forget(key)
            self._lessons[key] = lesson
            self._change(key, lesson, 1)

    def forget(self, key: str) -> None:
        if lesson := self._lessons.pop(key, None):
            self._change(key, lesson, -1)

    def _change(self, key: str, lesson: Lesson, times: int) -> None:
        reading = read(lesson.text)
        ids = self._classifier.bag(reading)
        counts = self._counts.pop(lesson.label, NO_COUNTS).plus(Counts.of([ids]), times)
        if counts.messages:
            self._counts[lesson.label] = counts
        self._scripts[_script(reading)] += times * (lesson.label == NORMAL)
        label = lesson.label if times > 0 else None
        self._revision += 1
        self._unfitted.append((self._revision, key, lesson.text, label))
        self._classifier.changed(key, ids, label)

    def refit_job(self) -> Callable[[], Fit]:
        """Return the slow part of settling, which may run in a thread while the model is used."""
        revision, lessons, counts = self._revision, dict(self._lessons), dict(self._counts)
        classifier = self._classifier

        def refit() -> Fit:
            bags = ((classifier.bag(read(text)), label) for text, label in _in_order(lessons))
            return Fit(revision, classifier.fit(bags, counts))

        return refit

    def install(self, fit: Fit) -> None:
        if not self._unfitted or fit.revision < self._unfitted[0][0]:
            return  # one as new is in place
        if self._revision - fit.revision > _REPLAYED:
            return  # too far behind to catch up without a stall; the next refit will do
        self._unfitted = [change for change in self._unfitted if change[0] > fit.revision]
        self._classifier.install(fit.taught)
        for _, key, text, label in self._unfitted:
            self._classifier.changed(key, self._classifier.bag(read(text)), label)

    def thresholds(self, level: Level) -> Thresholds:
        return self._classifier.thresholds(level)

    def score(self, reading: Reading, *, leanings: bool = True) -> Score:
        """Without `leanings`, a message that no level would flag may go by the name `normal`."""
        category, margin = self._classifier.score(reading, leanings)
        return Score(category, margin, self._has_evidence(reading))

    def _has_evidence(self, reading: Reading) -> bool:
        if not (reading.words or reading.links) or self._scripts[_script(reading)] < LEAST_NORMAL:
            return False
        return self._started or len(self) - self._counts[NORMAL].messages >= LEAST_UNWANTED

    def explain(self, reading: Reading) -> Explanation:
        shares, words = self._classifier.explain(reading)
        weightiest = sorted(words.items(), key=lambda word: -abs(word[1]))[:_WORDS_SHOWN]
        return Explanation({name: 100 * share for name, share in shares.items()}, tuple(weightiest))


def _in_order(lessons: Mapping[str, Lesson]) -> Iterable[Lesson]:
    shelves = defaultdict(list)  # sorted apart, since one sort of them all would hold the GIL
    for key in lessons:
        shelves[key[0]].append(key)
    return (lessons[key] for initial in sorted(shelves) for key in sorted(shelves[initial]))
