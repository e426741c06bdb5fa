"""Teaching, forgetting, and taking either back."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.service.changes import Change, changing
from dechaff.service.servers import Servers
from dechaff.store import lessons, marks, tables
from dechaff.store.lessons import Edit, StoredLesson
from dechaff.store.marks import StoredMark
from dechaff.store.records import Status
from dechaff.store.sql import slices


class Taught(NamedTuple):
    change_id: int | None  # for `undo`; none if no lesson changed
    edits: list[Edit]
    fingerprints: list[StoredMark]  # those forgotten or, by `undo`, brought back


async def teach(
    servers: Servers, guild_id: int, by: int, taught: Iterable[StoredLesson], kind: str = "teach"
) -> Taught:
    async with changing(servers, guild_id, by) as change:
        return await _teach(change, taught, kind)


async def relabel(servers: Servers, guild_id: int, by: int, key: str, label: str) -> Taught:
    """Look the lesson up in the same transaction, so that one just erased never comes back."""
    async with changing(servers, guild_id, by) as change:
        found = (await lessons.by_key(change.db, guild_id, [key])).values()
        moved = (old._replace(label=label, taught_by=by, taught_at=change.at) for old in found)
        return await _teach(change, moved, "relabel")


async def _teach(change: Change, taught: Iterable[StoredLesson], kind: str) -> Taught:
    edits = await lessons.plan_teaching(change.db, change.server.id, taught)
    # An older ruling on the same text would otherwise outrank the lesson.
    dropped = await _unmark_keys(change, (edit.key for edit in edits))
    return Taught(await change.edit_lessons(edits, kind), edits, dropped)


async def forget(servers: Servers, guild_id: int, by: int, keys: Collection[str]) -> Taught:
    """Forget the lessons and the fingerprints that have these keys."""
    async with changing(servers, guild_id, by) as change:
        edits = await lessons.plan_forgetting(change.db, guild_id, keys)
        dropped = await _unmark_keys(change, keys)
        if dropped and not edits:
            await change.log("unmark", fingerprints=len(dropped))
        return Taught(await change.edit_lessons(edits, "forget"), edits, dropped)


async def undo(
    servers: Servers,
    guild_id: int,
    by: int,
    change_id: int,
    fingerprints: Sequence[StoredMark] = (),
) -> Taught:
    """Take a change back. The store has no history of fingerprints, so the caller brings them."""
    async with changing(servers, guild_id, by) as change:
        edits = await lessons.plan_reverting(change.db, guild_id, [change_id])
        restored = [mark for some in slices(fingerprints) for mark in await _missed(change, some)]
        if restored:
            await change.mark(restored)
            await change.log("remark", fingerprints=len(restored))
        return Taught(await change.edit_lessons(edits, "undo", of=change_id), edits, restored)


async def _missed(change: Change, dropped: list[StoredMark]) -> list[StoredMark]:
    """Leave out those that a newer one replaces, or whose ruling has been undone since."""
    same = tables.marks.c.key.in_([mark.key for mark in dropped])
    newer = {mark.key for mark in await marks.load(change.db, change.server.id, same)}
    cases = tables.cases.c
    rulings = select(cases.id, cases.label).where(
        cases.id.in_({mark.case_id for mark in dropped}), cases.status != Status.OPEN
    )
    standing = {case_id: label for case_id, label in await change.db.execute(rulings)}
    return [
        mark
        for mark in dropped
        if mark.key not in newer and standing.get(mark.case_id) == mark.label
    ]


async def plan_rollback(db: AsyncConnection, guild_id: int, moderator: int, since: float) -> Taught:
    changes = tables.changes.c
    theirs = select(changes.id).where(
        changes.guild_id == guild_id, changes.by == moderator, changes.at >= since
    )
    return Taught(
        None,
        await lessons.plan_reverting(db, guild_id, list(await db.scalars(theirs))),
        await marks.load(
            db, guild_id, tables.marks.c.marked_by == moderator, tables.marks.c.marked_at >= since
        ),
    )


async def roll_back(
    servers: Servers, guild_id: int, by: int, moderator: int, since: float
) -> Taught:
    """Take back what one moderator has done to the lessons since a time, and their fingerprints."""
    async with changing(servers, guild_id, by) as change:
        _, edits, marked = await plan_rollback(change.db, guild_id, moderator, since)
        if dropped := await _unmark_keys(change, (mark.key for mark in marked)):
            await change.log("unmark", fingerprints=len(dropped))
        change_id = await change.edit_lessons(edits, "rollback", moderator=moderator, since=since)
        return Taught(change_id, edits, dropped)


async def _unmark_keys(change: Change, keys: Iterable[str]) -> list[StoredMark]:
    dropped: list[StoredMark] = []
    for some in slices(keys):
        these: ColumnElement[bool] = tables.marks.c.key.in_(some)
        if found := await marks.load(change.db, change.server.id, these):
            await change.unmark(these)
            dropped += found
    return dropped
