"""Letting go of what has been kept long enough."""

from collections.abc import Collection

from sqlalchemy import delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.settings import DAY
from dechaff.store import guilds as guild_rows
from dechaff.store.sql import ROWS_AT_ONCE, slices
from dechaff.store.tables import activity, cases, changes, files, guilds, history, marks, messages

UNDO_DAYS = 30  # how long a forgotten lesson's text is kept, so that forgetting can be undone
RECORD_DAYS = 400  # for what holds no text: counts, the log of changes, bare cases


async def scrub_cases(db: AsyncConnection, case_ids: Collection[int]) -> None:
    """Drop what members wrote, from the cards too. The bare cases stay, to be counted."""
    for some in slices(case_ids):
        await db.execute(delete(files).where(files.c.case_id.in_(some)))
        await db.execute(delete(messages).where(messages.c.case_id.in_(some)))
        bare: dict[str, object] = {"words": [], "signals": [], "appeal": None, "expires_at": None}
        await db.execute(
            update(cases)
            .where(cases.c.id.in_(some))
            .values(card_due=cases.c.card_id.is_not(None), **bare)
        )


async def expire_cases(db: AsyncConnection, now: float) -> bool:
    """Scrub some of the cases whose time is up, and say whether there may be more."""
    due = list(
        await db.scalars(select(cases.c.id).where(cases.c.expires_at < now).limit(ROWS_AT_ONCE))
    )
    await scrub_cases(db, due)
    return len(due) == ROWS_AT_ONCE


async def expire_records(db: AsyncConnection, now: float) -> None:
    expired = delete(marks).where(marks.c.expires_at < now).returning(marks.c.guild_id)
    for guild_id in sorted(set(await db.scalars(expired))):
        await guild_rows.revise(db, guild_id)
    past_undoing = select(changes.c.id).where(changes.c.at < now - UNDO_DAYS * DAY)
    await db.execute(
        delete(history).where(history.c.text.is_not(None), history.c.change_id.in_(past_undoing))
    )
    old = now - RECORD_DAYS * DAY
    await db.execute(delete(changes).where(changes.c.at < old))
    await db.execute(delete(cases).where(cases.c.at < old, cases.c.expires_at.is_(None)))
    await db.execute(delete(activity).where(activity.c.day < old // DAY))


async def departures(db: AsyncConnection) -> dict[int, float | None]:
    """Return each server that we hold data on, and when the bot left it, if it has."""
    return {
        guild_id: left_at
        for guild_id, left_at in await db.execute(select(guilds.c.id, guilds.c.left_at))
    }


async def drop_server(db: AsyncConnection, guild_id: int) -> None:
    await db.execute(delete(guilds).where(guilds.c.id == guild_id))
