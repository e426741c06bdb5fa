"""The optional columns that say where a lesson came from.

Without them, an export imported again would show members' words to every moderator, and escape
erasure.
"""

import re
from datetime import UTC, datetime
from typing import Any

from dechaff.core.errors import phrase
from dechaff.core.lesson import Origin
from dechaff.lesson_files.rows import LineError, cell

_ID_PREFIX = "id:"  # or a spreadsheet, or JavaScript, would round the number
_ID = re.compile(rf"(?i)(?:{_ID_PREFIX})?([0-9]{{1,19}})")


def origin_cells(origin: Origin) -> dict[str, str]:
    return {
        column: datetime.fromtimestamp(value, UTC).isoformat()
        if column == "taught_at"
        else f"{_ID_PREFIX}{value}"
        for column, value in origin._asdict().items()
        if value is not None
    }


def origin_in(line: int, cells: dict[str, Any]) -> Origin | None:
    found: dict[str, Any] = {}
    for column in cells.keys() & Origin._fields:
        if written := cell(cells, column):
            try:
                found[column] = _time(written) if column == "taught_at" else _id(written)
            except (ValueError, OverflowError):
                problem = phrase(
                    "{column} is not as an export writes it: mend it, or empty the cell",
                    column=column,
                )
                raise LineError(line, problem) from None
    return Origin(**found) if found else None


def _time(written: str) -> float:
    time = datetime.fromisoformat(written)
    seconds = time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    datetime.fromtimestamp(seconds, UTC)  # it must be possible to export it again
    return seconds


def _id(written: str) -> int:
    if not (match := _ID.fullmatch(written)) or not 0 < int(match[1]) < 2**63:
        raise ValueError
    return int(match[1])
