"""Lessons, and messages to check, as files."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from dechaff.core.errors import DechaffError, phrase
from dechaff.core.lesson import (
    MAX_CATEGORIES,
    MAX_LESSON_CHARACTERS,
    MAX_LESSONS,
    NORMAL,
    Lesson,
    Origin,
    category_name,
)
from dechaff.lesson_files.origins import origin_cells, origin_in
from dechaff.lesson_files.rows import FORMULA, SURROGATE, LineError, Record, cell, located, records

MAX_ROWS = 1_000_000

# Any label but `normal` is unwanted: taken as they are, these would teach the bot to delete chat.
_MEANS_NORMAL = re.compile(r"ham|ok|good|clean|legit|(not|non|no)[ _-]?spam|正常")
_IN_CHINESE = {  # as the bot shows them, so that no second category looks like the first
    **dict.fromkeys(("诈骗", "詐騙"), "scam"),
    **dict.fromkeys(("垃圾广告", "垃圾廣告"), "spam"),
    **dict.fromkeys(("赌博", "賭博"), "gambling"),
    **dict.fromkeys(("辱骂", "辱罵"), "abuse"),
    "色情": "adult",
}
_MEANS_EITHER = frozenset({"0", "1", "true", "false", "yes", "no"})


class Row(NamedTuple):
    text: str
    label: str | None = None
    author: str | None = None
    second: float | None = None
    channel: str | None = None


def read_lessons(data: bytes, name: str, label: str | None = None) -> list[Lesson]:
    """Read every lesson or none. `label` serves the rows that have none of their own."""
    return [lesson for lesson, _ in _lessons(data, name, label)]


def read_import(
    data: bytes, name: str, label: str | None = None
) -> tuple[list[Lesson], dict[str, Origin]]:
    """Also read, by text, where an export says that each lesson came from."""
    lessons, origins = [], {}
    try:
        for lesson, (line, cells) in _lessons(data, name, label):
            lessons.append(lesson)
            if origin := origin_in(line, cells):
                origins[lesson.text] = origin
    except LineError as error:
        raise located(name, error) from None
    return lessons, origins


def _lessons(data: bytes, name: str, label: str | None) -> Iterator[tuple[Lesson, Record]]:
    default = None if label is None else label_of(label)
    count, labels = 0, {NORMAL}
    try:
        for line, cells in records(data, name):
            lesson = _lesson(line, cells, default)
            if lesson is None:
                continue
            count += 1
            labels.add(lesson.label)
            if len(labels) > MAX_CATEGORIES + 1:
                raise LineError(
                    line, phrase("more than {most} labels besides normal", most=MAX_CATEGORIES)
                )
            if count > MAX_LESSONS:
                raise LineError(line, phrase("more than {most:,} lessons", most=MAX_LESSONS))
            yield lesson, (line, cells)
    except LineError as error:
        raise located(name, error) from None
    if not count:
        raise DechaffError(phrase("{name} holds no lessons", name=name))


def read_rows(data: bytes, name: str) -> list[Row]:
    """Read messages to check: one for each row, even if its text is blank."""
    rows: list[Row] = []
    try:
        for line, cells in records(data, name):
            label, author, channel = (cell(cells, key) for key in ("label", "author", "channel"))
            rows.append(Row(_text(line, cells), label, author, _second(line, cells), channel))
            if len(rows) > MAX_ROWS:
                raise LineError(line, f"more than {MAX_ROWS:,} rows")
    except LineError as error:
        raise located(name, error) from None
    return rows


def write_lessons(
    lessons: Iterable[Lesson],
    format: Literal["jsonl", "csv"],
    origins: Mapping[str, Origin] | None = None,
) -> bytes:
    """Write what `read_import` reads back unchanged. `origins` are by text."""
    data = io.BytesIO()
    encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Excel garbles Chinese without a BOM
    file = io.TextIOWrapper(data, encoding, errors="replace", newline="")
    rows = (
        lesson._asdict() | (origin_cells(origins[lesson.text]) if origins else {})
        for lesson in lessons
    )
    if format == "csv":
        columns = (*Lesson._fields, *(Origin._fields if origins else ()))
        writer = csv.DictWriter(file, columns, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        for row in rows:
            writer.writerow(
                row | {"text": "'" + row["text"]} if FORMULA.match(row["text"]) else row
            )
    else:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        file.writelines(f"{encode(row)}\n" for row in rows)
    file.flush()
    return data.getvalue()


def _lesson(line: int, cells: dict[str, Any], default: str | None) -> Lesson | None:
    text, label = _text(line, cells), cell(cells, "label")
    if not text.strip():
        return None
    if label is None and default is None:
        raise LineError(
            line, phrase("no label: give each row one, or give one label for the whole file")
        )
    try:
        return Lesson(text, label_of(label) if label else str(default))
    except DechaffError as error:
        raise LineError(line, str(error)) from None


@lru_cache(64)
def label_of(written: str) -> str:
    label = category_name(unicodedata.normalize("NFKC", written))
    if label in _MEANS_EITHER:
        raise DechaffError(
            phrase(
                "the label {label} could mean either: use normal, or spam, scam, ...", label=label
            )
        )
    return NORMAL if _MEANS_NORMAL.fullmatch(label) else _IN_CHINESE.get(label, label)


def _text(line: int, cells: dict[str, Any]) -> str:
    text = cells.get("text")
    if not isinstance(text, str):
        raise LineError(
            line, phrase('no "text"') if text is None else phrase('"text" must be in quotes')
        )
    if len(text) > MAX_LESSON_CHARACTERS:
        raise LineError(
            line, phrase("the text is longer than {most:,} characters", most=MAX_LESSON_CHARACTERS)
        )
    return SURROGATE.sub("\ufffd", text)  # half an emoji, left by a program that cut the text


def _second(line: int, cells: dict[str, Any]) -> float | None:
    if (written := cell(cells, "second")) is None:
        return None
    with suppress(ValueError):
        if math.isfinite(second := float(written)):
            return second
    raise LineError(line, f'"second" must be a number such as 12.5, not {written[:30]!r}')
