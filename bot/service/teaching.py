"""Teaching, forgetting, and taking either back."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import select

from dechaff.service.changes import Change, changing
from dechaff.service.servers import Servers
from dechaff.store import lessons
from dechaff.store.lessons import Edit, StoredLesson
from dechaff.store.sql import slices
from dechaff.store.tables import changes, marks


class Taught(NamedTuple):
    change_id: int | None  # for `undo`; none if no lesson changed
    edits: list[Edit]
    fingerprints_forgotten: int = 0


async def teach(
    servers: Servers, guild_id: int, by: int, taught: Iterable[StoredLesson], kind: str = "teach"
) -> Taught:
    async with changing(servers, guild_id, by) as change:
        edits = await lessons.plan_teaching(change.db, guild_id, taught)
        # An older ruling on the same text would otherwise outrank the lesson.
        dropped = await _unmark(change, (edit.key for edit in edits))
        return Taught(await change.edit_lessons(edits, kind), edits, dropped)


async def forget(servers: Servers, guild_id: int, by: int, keys: Collection[str]) -> Taught:
    """Forget the lessons and the fingerprints that have these keys."""
    async with changing(servers, guild_id, by) as change:
        edits = await lessons.plan_forgetting(change.db, guild_id, keys)
        dropped = await _unmark(change, keys)
        if dropped and not edits:
            await change.log("unmark", fingerprints=dropped)
        return Taught(await change.edit_lessons(edits, "forget"), edits, dropped)


async def undo(servers: Servers, guild_id: int, by: int, change_id: int) -> Taught:
    async with changing(servers, guild_id, by) as change:
        edits = await lessons.plan_reverting(change.db, guild_id, [change_id])
        return Taught(await change.edit_lessons(edits, "undo", of=change_id), edits)


async def roll_back(
    servers: Servers, guild_id: int, by: int, moderator: int, since: float
) -> Taught:
    """Take back what one moderator has done to the lessons since a time, and their fingerprints."""
    async with changing(servers, guild_id, by) as change:
        theirs = select(changes.c.id).where(
            changes.c.guild_id == guild_id, changes.c.by == moderator, changes.c.at >= since
        )
        edits = await lessons.plan_reverting(
            change.db, guild_id, list(await change.db.scalars(theirs))
        )
        dropped = await change.unmark(marks.c.marked_by == moderator, marks.c.marked_at >= since)
        if dropped:
            await change.log("unmark", fingerprints=dropped)
        change_id = await change.edit_lessons(edits, "rollback", moderator=moderator, since=since)
        return Taught(change_id, edits, dropped)


async def _unmark(change: Change, keys: Iterable[str]) -> int:
    return sum([await change.unmark(marks.c.key.in_(some)) for some in slices(keys)])
