"""What tuning reads: a logged change of settings, and the cases that moderators have ruled on."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.lesson import Lesson
from dechaff.core.verdict import Action, Signal
from dechaff.store.guilds import Change
from dechaff.store.records import Status
from dechaff.store.sql import slices, stream
from dechaff.store.tables import cases, changes, lessons, messages


class Reviewed(NamedTuple):
    message_id: int
    channel_id: int
    key: str
    text: str
    unwanted: bool
    signals: list[Signal]


async def settings_change(db: AsyncConnection, guild_id: int, change_id: int) -> Change | None:
    this = (changes.c.guild_id == guild_id, changes.c.id == change_id, changes.c.kind == "settings")
    row = (await db.execute(select(changes).where(*this))).first()
    return Change(*row) if row else None


def _ruled_on(guild_id: int) -> ColumnElement[bool]:
    # Not "removed without teaching", which says nothing of the wording.
    ruled = cases.c.status.in_([Status.CONFIRMED, Status.OVERTURNED])
    return (cases.c.guild_id == guild_id) & ruled & cases.c.expires_at.is_not(None)


async def reviewed_channels(db: AsyncConnection, guild_id: int) -> list[int]:
    return list(await db.scalars(select(cases.c.channel_id).where(_ruled_on(guild_id)).distinct()))


async def reviewed(
    db: AsyncConnection, guild_id: int, channel_ids: Collection[int], most: int
) -> list[Reviewed]:
    """Return the first message of each of the latest cases, newest first."""
    latest = select(cases.c.id).where(_ruled_on(guild_id), cases.c.channel_id.in_(channel_ids))
    latest = latest.order_by(cases.c.id.desc()).limit(most)
    other = messages.alias()
    first = select(other.c.id).where(other.c.case_id == cases.c.id)
    first = first.order_by(other.c.at, other.c.id).limit(1).correlate(cases)
    query = select(
        *(messages.c[name] for name in ("id", "channel_id", "key", "text")),
        cases.c.status == Status.CONFIRMED,
        cases.c.signals,
    ).join_from(cases, messages)
    query = query.where(cases.c.id.in_(latest), messages.c.id == first.scalar_subquery())
    return [
        Reviewed._make([*row, [Signal(check, Action(action)) for check, action, *_ in signals]])
        async for rows in stream(db, query.order_by(cases.c.id.desc()))
        for *row, signals in rows
    ]


async def with_cases(db: AsyncConnection, message_ids: Collection[int]) -> set[int]:
    query = select(messages.c.id)
    found = [await db.scalars(query.where(messages.c.id.in_(some))) for some in slices(message_ids)]
    return {message_id for some in found for message_id in some}


async def latest_lessons(db: AsyncConnection, guild_id: int, most: int) -> dict[str, Lesson]:
    """Return lessons by key. Those of one import come in the order of their keys, so at random."""
    query = select(lessons.c.key, lessons.c.text, lessons.c.label)
    query = query.where(lessons.c.guild_id == guild_id)
    query = query.order_by(lessons.c.taught_at.desc(), lessons.c.key).limit(most)
    return {key: Lesson(*rest) async for rows in stream(db, query) for key, *rest in rows}
