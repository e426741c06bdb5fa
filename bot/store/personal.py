"""What is held about one member, their request to have it erased, and its erasure."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store import cases as case_rows
from dechaff.store import guilds, retention
from dechaff.store import lessons as lesson_rows
from dechaff.store import marks as mark_rows
from dechaff.store.lessons import StoredLesson
from dechaff.store.marks import StoredMark
from dechaff.store.records import CaseMessage
from dechaff.store.sql import slices, upsert
from dechaff.store.tables import (
    cases,
    changes,
    erasure_requests,
    files,
    history,
    lessons,
    marks,
    messages,
    penalties,
)


class Forgotten(NamedTuple):
    """A lesson's text, kept for a while so that forgetting it can be undone."""

    key: str
    text: str
    channel_id: int | None


class Held(NamedTuple):
    messages: list[CaseMessage]
    files: int
    lessons: list[StoredLesson]
    forgotten: list[Forgotten]
    marks: list[StoredMark]
    appeals: dict[int, str]  # by case
    reports: list[int]  # the cases that they opened
    strikes: int
    taught: int  # lessons that they gave as a moderator

    @property
    def erasable(self) -> bool:
        texts = self.messages or self.lessons or self.forgotten
        return bool(texts or self.marks or self.appeals or self.reports)


def _of_server(guild_id: int) -> ColumnElement[bool]:
    return history.c.change_id.in_(select(changes.c.id).where(changes.c.guild_id == guild_id))


async def held(db: AsyncConnection, guild_id: int, user_id: int, now: float) -> Held:
    """A lesson without an author is theirs too if a moderator pasted their message into it."""
    wrote = messages.c.author_id == user_id
    here = cases.c.guild_id == guild_id
    their_keys = select(messages.c.key).where(wrote, case_rows.of_guild(messages, guild_id))
    in_lessons, in_history = (
        (table.c.author_id == user_id) | (table.c.author_id.is_(None) & table.c.key.in_(their_keys))
        for table in (lessons, history)
    )
    forgotten = select(history.c.key, history.c.text, history.c.channel_id).distinct()
    forgotten = forgotten.where(_of_server(guild_id), in_history, history.c.text.is_not(None))
    kept = and_(files.c.case_id == messages.c.case_id, files.c.message_id == messages.c.id)
    kept_files = select(func.count()).where(kept, wrote, case_rows.of_guild(messages, guild_id))
    appeals = select(cases.c.id, cases.c.appeal).where(here, cases.c.appealed_by == user_id)
    reports = select(cases.c.id).where(here, cases.c.reported_by == user_id)
    taught = select(func.count()).where(
        lessons.c.guild_id == guild_id, lessons.c.taught_by == user_id
    )
    return Held(
        await case_rows.find_messages(db, guild_id, wrote),
        await db.scalar(kept_files) or 0,
        await lesson_rows.load(db, guild_id, in_lessons),
        [Forgotten(*row) for row in await db.execute(forgotten)],
        await mark_rows.load(db, guild_id, marks.c.author_id == user_id),
        {case_id: text or "" for case_id, text in await db.execute(appeals)},
        list(await db.scalars(reports)),
        (await case_rows.strikes(db, guild_id, [user_id], now)).get(user_id, 0),
        await db.scalar(taught) or 0,
    )


async def erase(db: AsyncConnection, guild_id: int, user_id: int, found: Held) -> set[int]:
    """Delete what `held` found, with no way back, and return the cases that it touched."""
    await _erase_lessons(db, guild_id, user_id, found)
    await mark_rows.remove(db, guild_id, marks.c.author_id == user_id)
    written_in = {message.case_id for message in found.messages}
    for some in slices(written_in):
        await _erase_messages(db, user_id, some)
    await case_rows.change(db, found.appeals, appealed_by=None, appeal=None)
    await case_rows.change(db, found.reports, reported_by=None)
    touched = written_in | {*found.appeals, *found.reports}
    await case_rows.change(db, touched, card_due=cases.c.card_id.is_not(None))
    await withdraw(db, guild_id, user_id)
    return touched


async def _erase_lessons(db: AsyncConnection, guild_id: int, user_id: int, found: Held) -> None:
    for some in slices(lesson.key for lesson in found.lessons):
        await db.execute(
            delete(lessons).where(lessons.c.guild_id == guild_id, lessons.c.key.in_(some))
        )
    await db.execute(delete(history).where(_of_server(guild_id), history.c.author_id == user_id))
    # The row that first taught a lesson names no author, but its key is a hash of their text.
    live = select(lessons.c.key).where(
        lessons.c.guild_id == guild_id, lessons.c.key == history.c.key
    )
    keys = {lesson.key for lesson in found.lessons} | {lesson.key for lesson in found.forgotten}
    for some in slices(keys):
        nobodys = history.c.key.in_(some) & history.c.author_id.is_(None)
        outlived = history.c.text.is_not(None) | ~live.exists()
        await db.execute(delete(history).where(_of_server(guild_id), nobodys, outlived))


async def _erase_messages(db: AsyncConnection, user_id: int, case_ids: list[int]) -> None:
    theirs = (messages.c.case_id.in_(case_ids), messages.c.author_id == user_id)
    their_files = files.c.message_id.in_(select(messages.c.id).where(*theirs))
    await db.execute(delete(files).where(files.c.case_id.in_(case_ids), their_files))
    await db.execute(delete(messages).where(*theirs))
    remaining = select(messages.c.channel_id).where(messages.c.case_id == cases.c.id)
    shared = select(cases.c.id, cases.c.signals).where(cases.c.id.in_(case_ids), remaining.exists())
    signals = {case_id: found for case_id, found in await db.execute(shared)}
    await retention.scrub_cases(db, set(case_ids) - signals.keys())
    first_channel = remaining.order_by(messages.c.at, messages.c.id).limit(1).scalar_subquery()
    for case_id, found in signals.items():  # its words and links may have been theirs
        bare = [signal[:3] for signal in found]
        await db.execute(
            update(cases)
            .where(cases.c.id == case_id)
            .values(words=[], signals=bare, channel_id=first_channel)
        )


async def drop_spent_penalties(
    db: AsyncConnection, guild_id: int, user_id: int, now: float
) -> None:
    """A strike, timeout or ban that still stands is kept, or erasure would be a pardon."""
    spent = (
        penalties.c.strike_until <= now,
        func.coalesce(penalties.c.timeout_given, 0) <= now,
        ~penalties.c.banned,
        ~penalties.c.due,
    )
    theirs = (penalties.c.user_id == user_id, case_rows.of_guild(penalties, guild_id))
    await db.execute(delete(penalties).where(*theirs, *spent))


async def authors(db: AsyncConnection, guild_id: int, like: str, most: int) -> dict[int, str]:
    """Return the names under which members appear in cases, the latest first."""
    query = select(messages.c.author_id, func.max(messages.c.author_name)).where(
        messages.c.author_name.icontains(like, autoescape=True),
        case_rows.of_guild(messages, guild_id),
    )
    query = query.group_by(messages.c.author_id).order_by(func.max(messages.c.at).desc())
    return {user_id: name for user_id, name in await db.execute(query.limit(most))}


async def request(db: AsyncConnection, guild_id: int, user_id: int, now: float) -> bool:
    """Record a request for erasure, and say whether it is new."""
    await guilds.ensure(db, guild_id)
    statement = upsert(db, erasure_requests).values(guild_id=guild_id, user_id=user_id, at=now)
    return (await db.execute(statement.on_conflict_do_nothing())).rowcount == 1


async def withdraw(db: AsyncConnection, guild_id: int, user_id: int) -> None:
    row = erasure_requests.c
    await db.execute(
        delete(erasure_requests).where(row.guild_id == guild_id, row.user_id == user_id)
    )


async def requests(db: AsyncConnection, guild_id: int) -> dict[int, float]:
    """Return who is waiting and since when, the longest first."""
    row = erasure_requests.c
    query = select(row.user_id, row.at).where(row.guild_id == guild_id).order_by(row.at)
    return {user_id: at for user_id, at in await db.execute(query)}
