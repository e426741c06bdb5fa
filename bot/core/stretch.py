"""Find the worst stretches of a long message, so that ordinary talk cannot hide an advert."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from dechaff.core.features import telling_runs, typed
from dechaff.core.reading import Reading
from dechaff.core.weights import Array

# Lengths are in letters. A Han character is worth three.
_WORTH = {"en": 1, "zh": 3, "other": 1}
_LONG = 110
_WIDTHS = ((32, 48, 64, 90), (128, 180, 256, 360))  # for the worst short and long stretch
_SHORTEST_LINE = 24
_MOST = 0.75  # of the message; the rest could not hide more
_REACH = {1: 20, 3: 10}  # characters that an edge may move, by their worth
_WORTH_A_LOOK = 0.1

_LINE = re.compile("[^\n]+")
_BREAKS = (re.compile("\n"), re.compile(r"[.!?。](?= |[^ -~])"), re.compile("[ ,]"))


def is_long(reading: Reading) -> bool:
    return len(reading.plain) * _WORTH[reading.language] >= _LONG


def suspects(reading: Reading, weigh: Callable[[Array], Array]) -> Iterator[Reading]:
    """Yield up to three stretches, each as a message that keeps all the links and marks."""
    plain, worth = reading.plain, _WORTH[reading.language]
    length = len(plain)
    weights = weigh(telling_runs(plain, han=worth > 1))
    running = np.zeros(length + 1)
    np.add.accumulate(weights[:length] + weights[length:], out=running[1:])
    kinds = []
    for widths in _WIDTHS:
        spans = []
        for letters in widths:
            if letters <= length * worth * _MOST:
                width = letters // worth
                start = int((running[width:] - running[:-width]).argmax())
                spans.append((start, start + width))
        kinds.append(spans)
    if "\n" in plain:
        lines = _LINE.finditer(plain)
        kinds.append([line.span() for line in lines if len(line[0]) * worth >= _SHORTEST_LINE])
    for spans in kinds:
        most, hottest = _WORTH_A_LOOK, None
        for start, end in spans:
            heat = (running.item(end) - running.item(start)) / ((end - start) * worth) ** 0.4
            if heat > most:
                most, hottest = heat, (start, end)
        if hottest:
            start, end = (_snap(plain, edge, _REACH[worth]) for edge in hottest)
            has_collapsed = end - start < (hottest[1] - hottest[0]) / 2  # both went to one break
            yield _part(reading, *(hottest if has_collapsed else (start, end)))


def _snap(text: str, place: int, reach: int) -> int:
    """Move to a nearby end of the text, else of a line, of a sentence or of a word."""
    if not reach / 2 <= place <= len(text) - reach / 2:
        return 0 if place < reach else len(text)
    for pattern in _BREAKS:
        nearest = None
        for found in pattern.finditer(text, place - reach, place + reach):
            end = found.end()
            if nearest is None or end - place < place - nearest:
                nearest = end
            if end >= place:
                break
        if nearest is not None:
            return nearest
    return place


def _part(reading: Reading, start: int, end: int) -> Reading:
    written, plain = typed(reading), reading.plain[start:end]
    ratio = len(written) / len(reading.plain)  # near 1, so this is about the same place
    raw = written[round(start * ratio) : round(end * ratio)].strip()
    return Reading(raw, plain, plain.split(), reading.links, reading.marks, reading.language)
