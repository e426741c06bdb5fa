"""Reading the log of changes."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.guilds import Change
from dechaff.store.tables import changes


async def page(
    db: AsyncConnection, guild_id: int, kinds: Collection[str], by: int, skip: int, most: int
) -> list[Change]:
    """Newest first. No kinds means every kind, and `by` of 0 anyone."""
    query = select(changes).where(changes.c.guild_id == guild_id)
    if kinds:
        query = query.where(changes.c.kind.in_(kinds))
    if by:
        query = query.where(changes.c.by == by)
    query = query.order_by(changes.c.at.desc(), changes.c.id.desc()).offset(skip).limit(most)
    return [Change(*row) for row in await db.execute(query)]
