"""A server's own row, the settings made in Discord, and the log of changes."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.sql import add_rows, slices, upsert
from dechaff.store.tables import activity, changes, guilds, settings

Overrides = dict[int, dict[str, object]]


class GuildRow(NamedTuple):
    id: int
    revision: int
    floors: dict[str, float]
    braked: bool
    greeted: bool
    left_at: float | None


class Change(NamedTuple):
    id: int
    guild_id: int
    at: float
    by: int | None
    kind: str
    detail: dict[str, Any]


async def get(db: AsyncConnection, guild_id: int) -> GuildRow:
    row = (await db.execute(select(guilds).where(guilds.c.id == guild_id))).first()
    return GuildRow(*row) if row else GuildRow(guild_id, 0, {}, False, False, None)


async def ensure(db: AsyncConnection, guild_id: int) -> None:
    await add_rows(db, guilds, [{"id": guild_id}])


async def put(db: AsyncConnection, guild_id: int, **values: object) -> None:
    await ensure(db, guild_id)
    await db.execute(update(guilds).where(guilds.c.id == guild_id).values(**values))


async def revise(db: AsyncConnection, guild_id: int) -> int:
    """Count one more revision. The row lock also queues this server's other writers."""
    statement = upsert(db, guilds).values(id=guild_id, revision=1)
    statement = statement.on_conflict_do_update(
        index_elements=[guilds.c.id], set_={"revision": guilds.c.revision + 1}
    )
    return int((await db.execute(statement.returning(guilds.c.revision))).scalar_one())


async def revisions(db: AsyncConnection, guild_ids: Collection[int]) -> dict[int, int]:
    found: dict[int, int] = {}
    for some in slices(guild_ids):
        rows = await db.execute(select(guilds.c.id, guilds.c.revision).where(guilds.c.id.in_(some)))
        found.update((guild_id, revision) for guild_id, revision in rows)
    return found


async def overrides(db: AsyncConnection, guild_id: int) -> Overrides:
    found: Overrides = {}
    for row in await db.execute(select(settings).where(settings.c.guild_id == guild_id)):
        found.setdefault(row.scope, {})[row.key] = row.value
    return found


async def override(
    db: AsyncConnection, guild_id: int, scope: int, values: Mapping[str, object]
) -> None:
    """Set keys at one scope. `None` clears a key, so that the wider scope shows through."""
    here = (settings.c.guild_id == guild_id) & (settings.c.scope == scope)
    await db.execute(delete(settings).where(here, settings.c.key.in_(values)))
    for key, value in values.items():
        if value is not None:
            await db.execute(
                insert(settings).values(guild_id=guild_id, scope=scope, key=key, value=value)
            )


async def log_change(
    db: AsyncConnection, guild_id: int, at: float, by: int | None, kind: str, **detail: object
) -> int:
    statement = insert(changes).values(guild_id=guild_id, at=at, by=by, kind=kind, detail=detail)
    return int((await db.execute(statement.returning(changes.c.id))).scalar_one())


async def count_screened(db: AsyncConnection, counts: Mapping[tuple[int, int, str], int]) -> None:
    """Add to the totals, which are keyed by server, day and language."""
    servers = [{"id": guild_id} for guild_id in {key[0] for key in counts}]
    await add_rows(db, guilds, servers)
    statement = upsert(db, activity)
    await db.execute(
        statement.on_conflict_do_update(
            index_elements=list(activity.primary_key),
            set_={"screened": activity.c.screened + statement.excluded.screened},
        ),
        [
            {"guild_id": guild_id, "day": day, "language": language, "screened": screened}
            for (guild_id, day, language), screened in counts.items()
        ],
    )
