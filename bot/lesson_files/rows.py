"""A file's rows, by column: JSON Lines, CSV, or one message a line.

Everything goes line by line, so that a thread doing this never holds up the event loop.
"""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any

from dechaff.core.errors import DechaffError, phrase

MAX_FILE_BYTES = 100_000_000
MAX_LINE_CHARACTERS = 500_000
HEADER_WITHIN_LINES = 20

_COLUMNS = frozenset({"text", "label", "author", "second", "channel"})
# Text that already starts with the guarding ' gets one more, so that reading takes just one off.
FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
SURROGATE = re.compile("[\ud800-\udfff]")

Record = tuple[int, dict[str, Any]]  # a row's first line, and its cells by column


class LineError(Exception):
    """Carries a line's number, and what is wrong there."""


def located(name: str, error: LineError) -> DechaffError:
    line, problem = error.args
    return DechaffError(
        phrase("{name}, line {line}: {problem}", name=name, line=line, problem=problem)
    )


def cell(cells: dict[str, Any], column: str) -> str | None:
    value = cells.get(column)
    return None if value is None else str(value).strip() or None


def records(data: bytes, name: str) -> Iterator[Record]:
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
        if SURROGATE.search(line) or (number == 1 and "\0" in line):
            raise LineError(
                number, phrase('not UTF-8 text: save it as UTF-8 (in Excel, "CSV UTF-8")')
            )
        if len(line) == MAX_LINE_CHARACTERS:
            raise LineError(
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
            raise LineError(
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
            names = {
                each.replace('"', "").strip() for each in line.lower().split(separator)
            } & _COLUMNS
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
        columns = [each.strip().lower() for each in header]
        if twice := [column for column in _COLUMNS if columns.count(column) > 1]:
            raise LineError(line, phrase("two columns are named {name}", name=min(twice)))
        line = skip + reader.line_num + 1
        for row in reader:
            if any(each.strip() for each in row[len(columns) :]):
                raise LineError(
                    line, phrase("more cells than the header has: put the text in quotes")
                )
            is_header = [each.lstrip("\ufeff") for each in row] == header  # where files were joined
            if not is_header and any(each.strip() for each in row):
                cells = dict(zip(columns, row, strict=False))
                if (text := cells.get("text", "")).startswith("'") and FORMULA.match(text):
                    cells["text"] = text[1:]
                yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error:
        raise LineError(
            line, phrase('a quote is left open or misplaced; within quotes, write ""')
        ) from None
