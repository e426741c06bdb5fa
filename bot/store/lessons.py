"""Lessons, and the history that lets any change to them be taken back."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.errors import DechaffError, phrase
from dechaff.core.lesson import MAX_CATEGORIES, MAX_LESSONS, NORMAL, Lesson, Origin, text_key
from dechaff.store import guilds
from dechaff.store.sql import put_rows, slices, stream
from dechaff.store.tables import changes, history, lessons, storable


class StoredLesson(NamedTuple):
    key: str
    text: str
    label: str
    taught_by: int | None
    taught_at: float
    author_id: int | None = None
    channel_id: int | None = None

    @property
    def lesson(self) -> Lesson:
        return Lesson(self.text, self.label)

    @property
    def origin(self) -> Origin:
        return Origin(self.taught_by, self.taught_at, self.author_id, self.channel_id)


class Edit(NamedTuple):
    key: str
    before: StoredLesson | None
    after: StoredLesson | None


_COLUMNS = [lessons.c[name] for name in StoredLesson._fields]


def stored(
    lesson: Lesson,
    by: int | None,
    at: float,
    author_id: int | None = None,
    channel_id: int | None = None,
) -> StoredLesson:
    text = storable(lesson.text)
    return StoredLesson(text_key(text), text, lesson.label, by, at, author_id, channel_id)


def imported(lesson: Lesson, origin: Origin | None, by: int | None, at: float) -> StoredLesson:
    """A lesson whose file does not say when it was taught is the importer's, from now."""
    taught_by, taught_at, *source = origin or Origin()
    if taught_at is None:
        taught_by, taught_at = taught_by or by, at
    return stored(lesson, taught_by, taught_at, *source)


async def load(
    db: AsyncConnection, guild_id: int, *where: ColumnElement[bool]
) -> list[StoredLesson]:
    """Return a server's lessons, oldest first."""
    query = select(*_COLUMNS).where(lessons.c.guild_id == guild_id, *where)
    query = query.order_by(lessons.c.taught_at, lessons.c.key)
    return [StoredLesson(*row) async for rows in stream(db, query) for row in rows]


async def by_key(
    db: AsyncConnection, guild_id: int, keys: Iterable[str]
) -> dict[str, StoredLesson]:
    found: dict[str, StoredLesson] = {}
    for some in slices(keys):
        query = select(*_COLUMNS).where(lessons.c.guild_id == guild_id, lessons.c.key.in_(some))
        found.update((row.key, StoredLesson(*row)) for row in await db.execute(query))
    return found


async def label_counts(db: AsyncConnection, guild_id: int) -> dict[str, int]:
    query = select(lessons.c.label, func.count()).where(lessons.c.guild_id == guild_id)
    return {label: count for label, count in await db.execute(query.group_by(lessons.c.label))}


async def plan_teaching(
    db: AsyncConnection, guild_id: int, taught: Iterable[StoredLesson]
) -> list[Edit]:
    """Return the edits that teach these. A lesson already known under its label needs none."""
    planned: dict[str, Edit] = {}
    for some in slices(taught):
        known = await by_key(db, guild_id, (lesson.key for lesson in some))
        for lesson in some:
            before = known.get(lesson.key)
            if before is None:
                planned[lesson.key] = Edit(lesson.key, None, lesson)
            elif before.label == lesson.label:
                planned.pop(lesson.key, None)
            else:  # it keeps its origin, so that relabelling never makes it more visible
                after = before._replace(
                    label=lesson.label, taught_by=lesson.taught_by, taught_at=lesson.taught_at
                )
                planned[lesson.key] = Edit(lesson.key, before, after)
    return list(planned.values())


async def plan_forgetting(db: AsyncConnection, guild_id: int, keys: Iterable[str]) -> list[Edit]:
    return [Edit(key, lesson, None) for key, lesson in (await by_key(db, guild_id, keys)).items()]


async def plan_reverting(
    db: AsyncConnection, guild_id: int, change_ids: Collection[int]
) -> list[Edit]:
    """Return the edits that take changes back, sparing lessons that were changed again since."""
    now: dict[str, StoredLesson | None] = {}
    then: dict[str, StoredLesson | None] = {}
    for some in slices(sorted(change_ids, reverse=True)):
        query = select(history).join(changes).where(changes.c.guild_id == guild_id)
        query = query.where(changes.c.id.in_(some)).order_by(changes.c.id.desc())
        for rows in [rows async for rows in stream(db, query)]:
            unseen = {row.key for row in rows} - now.keys()
            found = await by_key(db, guild_id, unseen)
            for key in unseen:
                now[key] = then[key] = found.get(key)
            for row in rows:
                current = then[row.key]
                state = (current.label, current.taught_at) if current else (None, None)
                if state == (row.new_label, row.new_taught_at):
                    text = current.text if current else row.text
                    before = StoredLesson(
                        row.key,
                        text,
                        row.label,
                        row.taught_by,
                        row.taught_at,
                        row.author_id,
                        row.channel_id,
                    )
                    then[row.key] = before if row.label else None
    edits: list[Edit] = []
    for keys in slices(now):
        edits += (Edit(key, now[key], then[key]) for key in keys if now[key] != then[key])
        await asyncio.sleep(0)
    return edits


async def apply(
    db: AsyncConnection,
    guild_id: int,
    edits: Sequence[Edit],
    at: float,
    by: int | None,
    kind: str,
    **detail: object,
) -> int:
    """Make the edits as one logged change, and return its ID. Call `guilds.revise` first."""
    taught = [edit.after for edit in edits if edit.after]
    labels = {lesson.label for lesson in taught}
    change_id = await guilds.log_change(
        db,
        guild_id,
        at,
        by,
        kind,
        taught=len(taught),
        forgotten=len(edits) - len(taught),
        labels=sorted(labels),
        **detail,
    )
    await put_rows(db, lessons, ({"guild_id": guild_id, **lesson._asdict()} for lesson in taught))
    for keys in slices(edit.key for edit in edits if not edit.after):
        await db.execute(
            delete(lessons).where(lessons.c.guild_id == guild_id, lessons.c.key.in_(keys))
        )
    for some in slices(edits):
        await db.execute(insert(history), [_history_row(change_id, edit) for edit in some])
    return change_id


def _history_row(change_id: int, edit: Edit) -> dict[str, object]:
    row = edit.before._asdict() if edit.before else dict.fromkeys(StoredLesson._fields)
    row.update(change_id=change_id, key=edit.key, new_label=None, new_taught_at=None)
    if edit.after:
        row.update(text=None, new_label=edit.after.label, new_taught_at=edit.after.taught_at)
    return row


def check_limits(counts: dict[str, int], edits: Iterable[Edit]) -> None:
    """Refuse edits that would leave a server with too many lessons or categories."""
    after = dict(counts)
    for edit in edits:
        if edit.before:
            after[edit.before.label] = after.get(edit.before.label, 0) - 1
        if edit.after:
            after[edit.after.label] = after.get(edit.after.label, 0) + 1
    if sum(after.values()) > MAX_LESSONS:
        raise DechaffError(
            phrase("A server can hold {most:,} lessons. Forget some first.", most=MAX_LESSONS)
        )
    if sum(count > 0 and label != NORMAL for label, count in after.items()) > MAX_CATEGORIES:
        raise DechaffError(
            phrase("A server can have {most} categories. Merge some first.", most=MAX_CATEGORIES)
        )


async def import_lessons(
    db: AsyncConnection,
    guild_id: int,
    taught: Iterable[Lesson],
    at: float,
    origins: Mapping[str, Origin] = MappingProxyType({}),
) -> list[Edit]:
    """Teach from outside the bot, which notices through the revision."""
    await guilds.revise(db, guild_id)
    rows = (imported(lesson, origins.get(lesson.text), None, at) for lesson in taught)
    edits = await plan_teaching(db, guild_id, rows)
    check_limits(await label_counts(db, guild_id), edits)
    if edits:
        await apply(db, guild_id, edits, at, None, "import")
    return edits
