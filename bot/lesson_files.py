"""Lessons and messages in files: JSON Lines, CSV, or one message a line.

Everything goes line by line, so that a thread doing this never holds up the event loop.
"""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from dechaff.core.errors import DechaffError, phrase
from dechaff.core.lesson import (
    MAX_CATEGORIES,
    MAX_LESSON_CHARACTERS,
    MAX_LESSONS,
    NORMAL,
    Lesson,
    category_name,
)

MAX_FILE_BYTES = 100_000_000
MAX_ROWS = 1_000_000
MAX_LINE_CHARACTERS = 500_000
HEADER_WITHIN_LINES = 20

_COLUMNS = frozenset({"text", "label", "author", "second", "channel"})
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
# Text that already starts with the guarding ' gets one more, so that reading takes just one off.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_SURROGATE = re.compile("[\ud800-\udfff]")

Record = tuple[int, dict[str, Any]]  # a row's first line, and its cells by column


class Row(NamedTuple):
    text: str
    label: str | None = None
    author: str | None = None
    second: float | None = None
    channel: str | None = None


class _LineError(Exception):
    """Carries a line's number, and what is wrong there."""


def read_lessons(data: bytes, name: str, label: str | None = None) -> list[Lesson]:
    """Read every lesson or none. `label` serves the rows that have none of their own."""
    default = None if label is None else label_of(label)
    lessons: list[Lesson] = []
    labels = {NORMAL}
    try:
        for line, cells in _records(data, name):
            lesson = _lesson(line, cells, default)
            if lesson is None:
                continue
            lessons.append(lesson)
            labels.add(lesson.label)
            if len(labels) > MAX_CATEGORIES + 1:
                raise _LineError(
                    line, phrase("more than {most} labels besides normal", most=MAX_CATEGORIES)
                )
            if len(lessons) > MAX_LESSONS:
                raise _LineError(line, phrase("more than {most:,} lessons", most=MAX_LESSONS))
    except _LineError as error:
        raise _located(name, error) from None
    if not lessons:
        raise DechaffError(phrase("{name} holds no lessons", name=name))
    return lessons


def read_rows(data: bytes, name: str) -> list[Row]:
    """Read messages to check: one for each row, even if its text is blank."""
    rows: list[Row] = []
    try:
        for line, cells in _records(data, name):
            label, author, channel = (_cell(cells, key) for key in ("label", "author", "channel"))
            rows.append(Row(_text(line, cells), label, author, _second(line, cells), channel))
            if len(rows) > MAX_ROWS:
                raise _LineError(line, f"more than {MAX_ROWS:,} rows")
    except _LineError as error:
        raise _located(name, error) from None
    return rows


def write_lessons(lessons: Iterable[Lesson], format: Literal["jsonl", "csv"]) -> bytes:
    """Write what `read_lessons` reads back unchanged."""
    data = io.BytesIO()
    encoding = "utf-8-sig" if format == "csv" else "utf-8"  # Excel garbles Chinese without a BOM
    file = io.TextIOWrapper(data, encoding, errors="replace", newline="")
    if format == "csv":
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(Lesson._fields)
        for text, label in lessons:
            writer.writerow(("'" + text if _FORMULA.match(text) else text, label))
    else:
        encode = json.JSONEncoder(ensure_ascii=False).encode
        for text, label in lessons:
            file.write(f'{{"text": {encode(text)}, "label": {encode(label)}}}\n')
    file.flush()
    return data.getvalue()


def _located(name: str, error: _LineError) -> DechaffError:
    line, problem = error.args
    return DechaffError(
        phrase("{name}, line {line}: {problem}", name=name, line=line, problem=problem)
    )


def _lesson(line: int, cells: dict[str, Any], default: str | None) -> Lesson | None:
    text, label = _text(line, cells), _cell(cells, "label")
    if not text.strip():
        return None
    if label is None and default is None:
        raise _LineError(
            line, phrase("no label: give each row one, or give one label for the whole file")
        )
    try:
        return Lesson(text, label_of(label) if label else str(default))
    except DechaffError as error:
        raise _LineError(line, str(error)) from None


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
        raise _LineError(
            line, phrase('no "text"') if text is None else phrase('"text" must be in quotes')
        )
    if len(text) > MAX_LESSON_CHARACTERS:
        raise _LineError(
            line, phrase("the text is longer than {most:,} characters", most=MAX_LESSON_CHARACTERS)
        )
    return _SURROGATE.sub("\ufffd", text)  # half an emoji, left by a program that cut the text


def _cell(cells: dict[str, Any], column: str) -> str | None:
    value = cells.get(column)
    return None if value is None else str(value).strip() or None


def _second(line: int, cells: dict[str, Any]) -> float | None:
    if (written := _cell(cells, "second")) is None:
        return None
    with suppress(ValueError):
        if math.isfinite(second := float(written)):
            return second
    raise _LineError(line, f'"second" must be a number such as 12.5, not {written[:30]!r}')


def _records(data: bytes, name: str) -> Iterator[Record]:
    """Go by the file's extension; where that says nothing, by how the file begins."""
    if len(data) > MAX_FILE_BYTES:
        raise DechaffError(f"{name} is larger than {MAX_FILE_BYTES // 1_000_000} MB: split it")
    suffix = PurePath(name).suffix.lower()
    head = list(islice(_lines(data), HEADER_WITHIN_LINES))
    first = next((line for line in head if line.strip()), "")
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'(?i)\s*\{.*"text"\s*:', first):
        return _json_records(data)
    columns, skip, separator = _header(head)
    is_table = suffix in (".csv", ".tsv")
    if columns > 1 or (columns and is_table):
        return _csv_records(data, skip, separator)
    if is_table and first:
        raise DechaffError(
            phrase(
                "{name} has no header: its first row should name the columns text,label", name=name
            )
        )
    lines = enumerate(_lines(data), 1)
    return ((number, {"text": line.rstrip("\r\n")}) for number, line in lines if line.strip())


def _lines(data: bytes) -> Iterator[str]:
    file = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="surrogateescape", newline="")
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
        if _SURROGATE.search(line) or (number == 1 and "\0" in line):
            raise _LineError(
                number, phrase('not UTF-8 text: save it as UTF-8 (in Excel, "CSV UTF-8")')
            )
        if len(line) == MAX_LINE_CHARACTERS:
            raise _LineError(
                number, phrase("the line reaches {most:,} characters", most=MAX_LINE_CHARACTERS)
            )
        yield line


def _json_records(data: bytes) -> Iterator[Record]:
    for number, line in enumerate(_lines(data), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            example = '{"text": "hello", "label": "normal"}'
            array = phrase(", and not in an array") if line.lstrip().startswith("[") else ""
            raise _LineError(
                number,
                phrase(
                    "each line must be one JSON object, such as {example}{array}",
                    example=example,
                    array=array,
                ),
            )
        yield number, {key.strip().lower(): value for key, value in record.items()}


def _header(head: list[str]) -> tuple[int, int, str]:
    """Find the line that names the columns: how many, the lines above it, its separator."""
    best = (0, 0, ",")
    for skip, line in enumerate(head):
        for separator in ",;\t|":
            names = {cell.strip().strip('"') for cell in line.lower().split(separator)} & _COLUMNS
            if "text" in names and len(names) > best[0]:
                best = (len(names), skip, separator)
        if best[0] > 1:  # "Text" alone may be a title
            break
    return best


def _csv_records(data: bytes, skip: int, separator: str) -> Iterator[Record]:
    lines = islice(_lines(data), skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        header = next(reader)
        columns = [cell.strip().lower() for cell in header]
        if twice := [column for column in _COLUMNS if columns.count(column) > 1]:
            raise _LineError(line, phrase("two columns are named {name}", name=min(twice)))
        line = skip + reader.line_num + 1
        for row in reader:
            if any(cell.strip() for cell in row[len(columns) :]):
                raise _LineError(
                    line, phrase("more cells than the header has: put the text in quotes")
                )
            is_header = [cell.lstrip("\ufeff") for cell in row] == header  # where files were joined
            if not is_header and any(cell.strip() for cell in row):
                cells = dict(zip(columns, row, strict=False))
                if (text := cells.get("text", "")).startswith("'") and _FORMULA.match(text):
                    cells["text"] = text[1:]
                yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error:
        raise _LineError(
            line, phrase('a quote is left open or misplaced; within quotes, write ""')
        ) from None
