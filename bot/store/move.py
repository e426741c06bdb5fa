"""Copying a SQLite installation to PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack

from sqlalchemy import LargeBinary, Table, func, insert, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.errors import DechaffError
from dechaff.store import tables
from dechaff.store.database import Database, backend_at
from dechaff.store.postgres import Postgres
from dechaff.store.sql import ROWS_AT_ONCE
from dechaff.store.sqlite import SQLite

_FILES_AT_ONCE = 8


async def move(source_location: str, target_url: str) -> dict[str, int]:
    """Copy everything or nothing, and count the rows by table. The SQLite file stays."""
    file = backend_at(source_location)
    if not isinstance(file, SQLite):
        raise DechaffError("the configured database is on PostgreSQL already")
    if not isinstance(backend_at(target_url), Postgres):
        raise DechaffError("name the new database as postgresql://USER@HOST/NAME")
    async with AsyncExitStack() as stack:
        source = await Database.open(source_location, create=False)
        stack.push_async_callback(source.close)
        if await asyncio.to_thread(file.is_in_use):
            raise DechaffError("stop the bot first: what it stored after the move would be lost")
        target = await Database.open(target_url)
        stack.push_async_callback(target.close)
        async with source.read() as reading, target.write() as writing:
            if await writing.scalar(select(func.count()).select_from(tables.guilds)):
                raise DechaffError(
                    "the new database holds dechaff's data already: use an empty one"
                )
            copied = {
                table.name: await _copy(table, reading, writing)
                for table in tables.metadata.sorted_tables
            }
            await _copy_sequences(reading, writing)
    return copied


async def _copy(table: Table, reading: AsyncConnection, writing: AsyncConnection) -> int:
    holds_files = any(isinstance(column.type, LargeBinary) for column in table.columns)
    at_once = _FILES_AT_ONCE if holds_files else ROWS_AT_ONCE
    copied = 0
    async with reading.stream(select(table).execution_options(yield_per=at_once)) as result:
        async for rows in result.partitions():
            await writing.execute(insert(table), [row._asdict() for row in rows])
            copied += len(rows)
    return copied


async def _copy_sequences(reading: AsyncConnection, writing: AsyncConnection) -> None:
    """Go on from the last ID ever used, not the last one left: old cards' buttons carry them."""
    for name, last in await reading.execute(text("SELECT name, seq FROM sqlite_sequence")):
        if name in tables.metadata.tables and last:
            sequence = func.pg_get_serial_sequence(name, "id")
            await writing.execute(select(func.setval(sequence, last)))
