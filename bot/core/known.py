"""Messages and pictures that moderators have already ruled on, and their copies."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from dechaff.core.copies import CopyIndex, PictureIndex
from dechaff.core.errors import DechaffError
from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.reading import Reading
from dechaff.core.sketch import Sketch, sketch

# Kinds of mark. An illustration came with text that may have been the whole offence.
TEXT, APPROVAL, PICTURE, ILLUSTRATION = "text", "approval", "picture", "illustration"


class Mark(NamedTuple):
    key: str  # for a text and an approval, the text's key
    kind: str
    fingerprint: bytes
    label: str


class Match(NamedTuple):
    key: str
    kind: str  # a kind of mark, or "lesson"
    label: str
    similarity: float


class Known:
    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self.label_counts: Counter[str] = Counter()
        self.lessons = CopyIndex()
        self._marks: dict[str, Mark] = {}
        self._texts = CopyIndex()
        self._pictures = PictureIndex()

    def learn(self, lesson: Lesson, reading: Reading) -> None:
        key = text_key(lesson.text)
        self.forget(key)
        self.labels[key] = lesson.label
        self.label_counts[lesson.label] += 1
        if outline := sketch(reading):
            self.lessons.add(key, outline)

    def forget(self, key: str) -> None:
        if key in self.labels:
            self.label_counts[self.labels.pop(key)] -= 1
            self.lessons.remove(key)

    def mark(self, mark: Mark) -> None:
        self.unmark(mark.key)
        self._marks[mark.key] = mark
        if mark.kind == TEXT:
            with suppress(DechaffError):  # a damaged one matches nothing, and expires as usual
                self._texts.add(mark.key, Sketch.from_bytes(mark.fingerprint))
        elif mark.kind != APPROVAL:
            self._pictures.add(mark.key, mark.fingerprint)

    def unmark(self, key: str) -> None:
        if self._marks.pop(key, None):
            self._texts.remove(key)
            self._pictures.remove(key)

    def keep_marks(self, marks: Sequence[Mark]) -> None:
        """Hold these marks and no others."""
        for key in self._marks.keys() - {mark.key for mark in marks}:
            self.unmark(key)
        for mark in marks:
            if self._marks.get(mark.key) != mark:
                self.mark(mark)

    def approves(self, text: str) -> bool:
        """Only the very text is approved: a near-copy may have gained a link."""
        key = text_key(text)
        mark = self._marks.get(key)
        return (mark.label if mark else self.labels.get(key)) == NORMAL

    def copy_of(self, outline: Sketch) -> Match | None:
        """Return the unwanted message that this copies, unless a normal lesson is nearer."""
        matches = []
        if self._marks and (found := self._texts.match(outline)):
            matches.append(Match(found[0], TEXT, self._marks[found[0]].label, found[1]))
        if self.labels and (found := self.lessons.match(outline)):
            ruling = self._marks.get(found[0])
            label = ruling.label if ruling else self.labels[found[0]]
            matches.append(Match(found[0], "lesson", label, found[1]))
        if not matches:
            return None
        best = max(matches, key=lambda match: match.similarity)
        return None if best.label == NORMAL else best

    def pictured(self, fingerprints: Sequence[bytes]) -> list[Mark]:
        keys = (self._pictures.match(fingerprint) for fingerprint in fingerprints)
        return [self._marks[key] for key in keys if key]
