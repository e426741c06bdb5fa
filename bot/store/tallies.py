"""Counts of what was screened and what came of it."""

from typing import NamedTuple

from sqlalchemy import case, func, literal_column, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.settings import DAY
from dechaff.store.cases import reviewable
from dechaff.store.records import Status
from dechaff.store.sql import stream
from dechaff.store.tables import activity, cases


class CaseCount(NamedTuple):
    day: int
    category: str  # the moderator's, where one confirmed it
    language: str
    action: int
    enforced: bool
    status: str
    cases: int


async def open_cases(db: AsyncConnection, guild_id: int) -> int:
    return await db.scalar(select(func.count()).where(reviewable(guild_id))) or 0


async def screened(db: AsyncConnection, guild_id: int, first_day: int) -> dict[int, int]:
    query = select(activity.c.day, func.sum(activity.c.screened))
    query = query.where(activity.c.guild_id == guild_id, activity.c.day >= first_day)
    return {day: int(count) for day, count in await db.execute(query.group_by(activity.c.day))}


async def case_counts(db: AsyncConnection, guild_id: int, first_day: int) -> list[CaseCount]:
    day = func.floor(cases.c.at / literal_column(str(DAY)))
    category = func.coalesce(
        case((cases.c.status == Status.CONFIRMED, cases.c.label)), cases.c.category
    )
    kinds = (
        select(
            day.label("day"),
            category.label("category"),
            *(cases.c[name] for name in ("language", "action", "enforced", "status")),
        )
        .where(cases.c.guild_id == guild_id, cases.c.at >= first_day * DAY)
        .subquery()
    )
    query = select(*kinds.c, func.count()).group_by(*kinds.c)
    return [CaseCount(int(day), *rest) async for rows in stream(db, query) for day, *rest in rows]
