"""Fingerprints of messages that a moderator has ruled on. They hold no text, and expire."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.known import Mark
from dechaff.store.sql import put_rows, stream
from dechaff.store.tables import marks


class StoredMark(NamedTuple):
    guild_id: int
    key: str
    kind: str
    fingerprint: bytes
    label: str
    case_id: int
    author_id: int
    channel_id: int
    marked_by: int
    marked_at: float
    expires_at: float

    @property
    def mark(self) -> Mark:
        return Mark(self.key, self.kind, self.fingerprint, self.label)


async def load(db: AsyncConnection, guild_id: int, *where: ColumnElement[bool]) -> list[StoredMark]:
    """Return a server's marks, newest first."""
    query = select(marks).where(marks.c.guild_id == guild_id, *where)
    query = query.order_by(marks.c.marked_at.desc())
    return [StoredMark(*row) async for rows in stream(db, query) for row in rows]


async def put(db: AsyncConnection, added: Iterable[StoredMark]) -> None:
    await put_rows(db, marks, (mark._asdict() for mark in added))


async def remove(db: AsyncConnection, guild_id: int, *where: ColumnElement[bool]) -> list[str]:
    """Delete marks and return their keys."""
    statement = delete(marks).where(marks.c.guild_id == guild_id, *where)
    return list(await db.scalars(statement.returning(marks.c.key)))
