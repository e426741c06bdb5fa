"""Find the worst stretches of a long message, so that ordinary talk cannot hide an advert."""

import math
import re
from collections.abc import Callable, Iterator

import numpy as np

from dechaff.core.features import telling_runs, typed
from dechaff.core.reading import Reading
from dechaff.core.weights import Array

# Lengths are in letters. A Han character is worth three.
_LONG = 110
_WIDTHS = ((32, 48, 64, 90), (128, 180, 256, 360))  # for the worst short and long stretch
_SHORTEST_LINE = 24
_MOST = 0.75  # of the message; the rest could not hide more
_REACH = {1: 20, 3: 10}  # characters that an edge may move, by their worth
_WORTH_A_LOOK = 0.1

_LINE = re.compile("[^\n]+")
_BREAKS = (re.compile("\n"), re.compile(r"[.!?。](?= |[^ -~])"), re.compile("[ ,]"))


def _worth(reading: Reading) -> int:
    return 3 if reading.language == "zh" else 1


def is_long(reading: Reading) -> bool:
    return len(reading.plain) * _worth(reading) >= _LONG


def suspects(reading: Reading, weigh: Callable[[Array], Array]) -> Iterator[Reading]:
    """Yield up to three stretches, each as a message that keeps all the links and marks."""
    plain, worth = reading.plain, _worth(reading)
    running = np.zeros(len(plain) + 1)
    np.add(*weigh(telling_runs(plain, han=worth > 1))).cumsum(out=running[1:])

    def heat(span: tuple[int, int]) -> float:
        start, end = span
        return float(running[end] - running[start]) / math.pow((end - start) * worth, 0.4)

    def hottest(width: int) -> tuple[int, int]:
        start = int((running[width:] - running[:-width]).argmax())
        return start, start + width

    most = len(plain) * worth * _MOST
    kinds = [[hottest(each // worth) for each in widths if each <= most] for widths in _WIDTHS]
    if "\n" in plain:
        lines = _LINE.finditer(plain)
        kinds.append([line.span() for line in lines if len(line[0]) * worth >= _SHORTEST_LINE])
    for spans in filter(None, kinds):
        if heat(span := max(spans, key=heat)) >= _WORTH_A_LOOK:
            yield _part(reading, *(_snap(plain, edge, _REACH[worth]) for edge in span))


def _snap(text: str, place: int, reach: int) -> int:
    """Move to a nearby end of the text, else of a line, of a sentence or of a word."""
    if not reach / 2 <= place <= len(text) - reach / 2:
        return 0 if place < reach else len(text)
    for pattern in _BREAKS:
        if ends := [x.end() for x in pattern.finditer(text, max(0, place - reach), place + reach)]:
            return min(ends, key=lambda end: abs(end - place))
    return place


def _part(reading: Reading, start: int, end: int) -> Reading:
    written, plain = typed(reading), reading.plain[start:end]
    ratio = len(written) / len(reading.plain)  # near 1, so this is about the same place
    raw = written[round(start * ratio) : round(end * ratio)].strip()
    return reading._replace(raw=raw, plain=plain, words=plain.split())
