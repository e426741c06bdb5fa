"""What the speed benchmark teaches and sends, and how it states a figure."""

import random
from itertools import count, islice
from typing import NamedTuple

from dechaff.core.lesson import Lesson
from tests.benchmarks.accuracy import rows, texts

LANGUAGES = {"English": "en", "Chinese": "zh"}
LESSONS = 3000
AUTHORS, CHANNELS = 500, 10
DAYS = (0, 10, 400, 400)  # how long the authors have been members


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    behind: str = ""
    least: float | None = None
    most: float | None = None

    def __str__(self):
        target = ""
        if self.least is not None:
            target = f"≥ {self.least}: {'met' if self.value >= self.least else 'MISSED'}"
        if self.most is not None:
            target = f"≤ {self.most}: {'met' if self.value <= self.most else 'MISSED'}"
        digits = 2 if self.value < 10 else 0
        return f"{self.what} | {self.value:.{digits}f} {self.unit} | {target} | {self.behind}"


def taught(data, language):
    return rows(data, f"sms_{language}")[:LESSONS]


def talk(data, language):
    """Ordinary chat in which no message comes twice."""
    return list(dict.fromkeys(texts(rows(data, f"chat_{language}"))))


def many_lessons(data, wanted):
    """Both languages' lessons in turn, and then pairs of them, since the sets are too small."""
    sets = rows(data, "sms_en"), rows(data, "sms_zh")
    lessons = [lesson for pair in zip(*sets, strict=False) for lesson in pair]
    rng = random.Random(0)
    while len(lessons) < wanted:
        first, second = rng.sample(rng.choice(sets), 2)
        if first.label == second.label:
            half = second.text[len(second.text) // 2 :]
            lessons.append(Lesson(f"{first.text[: len(first.text) // 2]} {half}", first.label))
    return lessons[:wanted]


def hostile_texts(length):
    """Texts that make the reader or the classifier work hardest. No word repeats, for caches."""
    rng = random.Random(length)

    def word(letters=7, of="etaoinshrdlu"):
        return "".join(rng.choices(of, k=letters))

    def han(letters):
        return "".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in range(letters))

    pieces = {
        "spaced letters": lambda: " ".join("freenitro" + word()) + " ",
        "digits for letters": lambda: f"f{word(4, '1345')}{word(3)}1 ",
        "stars for letters": lambda: f"{word(2)}*{word(1)}*{word(1)} ",
        "broken words": lambda: "-".join(word(2) for _ in range(4)) + " ",
        "markdown": lambda: f"**{word(2)}**{word(2)}||{word(2)}|| ",
        "look-alike letters": lambda: word(6, "еаорсdsn") + " ",
        "stacked accents": lambda: word(1) + word(3, "\u0300\u0316\u0334\u0345"),
        "rare characters": lambda: chr(rng.randrange(0x100, 0xD000)),
        "bare links": lambda: f"{word(4)}.gg ",
        "look-alike links": lambda: f"https://d{word(2)}cord-{word(3)}.com ",
        "foreign links": lambda: f"{word(6, 'еаорсdsn')}.com ",
        "masked links": lambda: f"[{word()}.com](https://{word()}.net) ",
        "spaced Han": lambda: han(1) + " ",
        "Han phrases": lambda: han(3) + "，",
        "short lines": lambda: f"{word()} {word()} free gift\n",
        "numbers": lambda: word(11, "0123456789") + " $",
    }
    for name, piece in pieces.items():
        characters = (character for _ in count() for character in piece())
        yield name, "".join(islice(characters, length))
