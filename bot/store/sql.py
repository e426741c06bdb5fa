"""The little that the queries share."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import Executable, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

T = TypeVar("T")

ROWS_AT_ONCE = 500  # few enough to bind or unpack without stalling the event loop
_INSERTS: dict[str, Callable[[Table], sqlite.Insert | postgresql.Insert]] = {
    "sqlite": sqlite.insert,
    "postgresql": postgresql.insert,
}


def slices(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while some := list(islice(remaining, ROWS_AT_ONCE)):
        yield some


def upsert(db: AsyncConnection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return _INSERTS[db.dialect.name](table)


async def add_rows(db: AsyncConnection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows whose primary key is new."""
    await db.execute(_adding(db.dialect.name, table), rows)


async def put_rows(db: AsyncConnection, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert whole rows, replacing those with the same primary key."""
    for some in slices(rows):
        await db.execute(_replacing(db.dialect.name, table), some)


@cache
def _adding(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    return _INSERTS[dialect](table).on_conflict_do_nothing()


@cache  # building one takes longer than running it
def _replacing(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    statement = _INSERTS[dialect](table)
    keys = [column.name for column in table.primary_key]
    values = {column.name: column for column in statement.excluded if column.name not in keys}
    return statement.on_conflict_do_update(index_elements=keys, set_=values)


async def stream(db: AsyncConnection, query: Executable) -> AsyncIterator[Sequence[Any]]:
    """Yield a long answer in parts, letting the event loop run between them."""
    async with db.stream(query) as result:
        async for rows in result.partitions(ROWS_AT_ONCE):
            yield rows
