"""Counts of what was screened and what came of it."""

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.records import Status
from dechaff.store.tables import cases


async def open_cases(db: AsyncConnection, guild_id: int) -> int:
    waiting = (cases.c.status == Status.OPEN, cases.c.expires_at.is_not(None))
    return await db.scalar(select(func.count()).where(cases.c.guild_id == guild_id, *waiting)) or 0
