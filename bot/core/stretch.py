"""Find the worst stretch of a long message, so that ordinary talk cannot hide an advert."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from dechaff.core.features import by_position, typed
from dechaff.core.reading import Reading
from dechaff.core.weights import Array

LONG = 110  # characters; a Han character counts as three
HAN_WORTH = 3
WIDTHS = (40, 56, 80, 112, 160, 224, 320, 450)
MOST = 0.75
_STEP = 4
_BREAKS = (re.compile("\n"), re.compile(r"[.!?。](?= |[^ -~])"), re.compile("[ ,]"))
REACH = 12


def is_long(reading: Reading) -> bool:
    return len(reading.plain) * (HAN_WORTH if reading.language == "zh" else 1) >= LONG


@lru_cache(maxsize=256)
def _windows(length: int, worth: int) -> tuple[Array, Array, Array]:
    widths = [width // worth for width in WIDTHS if width // worth <= length * MOST]
    spans = [
        (start, start + width)
        for width in widths
        for start in (*range(0, length - width, max(width // 12, 1)), length - width)
    ]
    starts, ends = np.array(spans).T
    return starts, ends, (ends - starts) ** -0.5


def _snap(text: str, place: int, reach: int) -> int:
    """Move to a nearby end of a line, else of a sentence, else of a word."""
    if place < reach / 2 or place > len(text) - reach / 2:
        return 0 if place < reach else len(text)
    for pattern in _BREAKS:
        if ends := [
            found.end() for found in pattern.finditer(text, max(0, place - reach), place + reach)
        ]:
            return min(ends, key=lambda end: abs(end - place))
    return place


def worst_stretch(reading: Reading, weigh: Callable[[Array], Array]) -> Reading:
    """Return the stretch as a message of its own, which keeps all the links and marks."""
    plain, worth = reading.plain, HAN_WORTH if reading.language == "zh" else 1
    runs = by_position(plain)[:2] if worth > 1 else by_position(plain)[2:]
    running = np.zeros(len(plain) + 1)
    np.add(*weigh(runs)).cumsum(out=running[1:])
    starts, ends, scales = _windows(len(plain), worth)
    best = ((running[ends] - running[starts]) * scales).argmax()
    start, end = (_snap(plain, int(edges[best]), REACH // worth) for edges in (starts, ends))
    written = typed(reading)
    ratio = len(written) / len(plain)
    part = plain[start:end]
    raw = written[round(start * ratio) : round(end * ratio)].strip()
    return Reading(raw, part, part.split(), reading.links, reading.marks, reading.language)
