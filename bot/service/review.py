"""A moderator's ruling on a case, and taking it back."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.lesson import MAX_LESSON_CHARACTERS, Lesson
from dechaff.core.post import Post
from dechaff.service import consequences
from dechaff.service.cautions import Caution, caution
from dechaff.service.changes import Change, changing
from dechaff.service.filing import new_message
from dechaff.service.marking import marks_of, matched_pictures
from dechaff.service.servers import Servers
from dechaff.store import cases, lessons, marks, tables
from dechaff.store.marks import StoredMark
from dechaff.store.records import Case, CaseFile, CaseMessage, Status

PicturesOf = Callable[[CaseFile], Awaitable[Sequence[bytes]]]


class Ruling(NamedTuple):
    learned: bool
    fingerprints: int
    held_back: Caution | None  # why the lesson waits for a second word


def lesson_of(file: CaseFile, label: str) -> Lesson | None:
    """A case teaches the message that its card shows first."""
    text = file.messages[0].text[:MAX_LESSON_CHARACTERS] if file.messages else ""
    return Lesson(text, label) if text.strip() else None


async def resolve(
    servers: Servers,
    file: CaseFile,
    status: Status,
    label: str,
    by: int,
    pictures: Sequence[bytes] = (),
    *,
    standing: Status = Status.OPEN,
    spared: Collection[int] = (),
) -> Ruling | None:
    """Rule on a case whose status is still `standing`, or return None if someone else was first.

    `spared` members get no timeout from the ladder.
    """
    guild_id, case_id = file.case.guild_id, file.case.id
    teaches = status != Status.REMOVED and servers.config.learn_from_members
    lesson = lesson_of(file, label) if teaches else None
    held_back = lesson and await caution(servers, guild_id, lesson, from_member=True)
    async with changing(servers, guild_id, by) as change:
        stands = tables.cases.c.status == standing
        if not await cases.claim(
            change.db, guild_id, case_id, stands, status=status, label=label, resolved_by=by
        ):
            return None
        file = await _load(change, case_id)
        await _retract(change, file.case)  # a ruling that was appealed, or had another category
        timeouts = consequences.timeouts_of(file) if status == Status.OVERTURNED else {}
        if status != Status.OVERTURNED and standing == Status.OPEN:
            await consequences.strike(change, file, spared)
        await consequences.settle(change, file)
        left = marks_of(change.server, file, pictures, change.at)
        keys = [mark.key for mark in left]
        keys += matched_pictures(file) if status == Status.OVERTURNED else ()
        displaced = await marks.load(change.db, guild_id, tables.marks.c.key.in_(keys))
        await change.unmark(tables.marks.c.key.in_(keys))
        await change.mark(left)
        if lesson and not held_back:
            await _teach(change, file, lesson)
        await change.log(
            "ruling",
            case=case_id,
            status=status,
            timeouts=timeouts,  # this and the next are what an undo brings back
            displaced={mark.case_id: mark.marked_at for mark in displaced},
        )
    change.server.incidents.close(case_id)
    if status != Status.OVERTURNED:
        for message in file.messages:
            change.server.detector.budget.drop(message.id)
    return Ruling(bool(lesson) and not held_back, len(left), held_back)


async def teach_anyway(servers: Servers, file: CaseFile, by: int) -> bool:
    """Teach the lesson that a ruling held back, if the ruling still stands."""
    case = file.case
    lesson = lesson_of(file, case.label) if case.label and case.status != Status.REMOVED else None
    if lesson is None or not servers.config.learn_from_members:
        return False
    async with changing(servers, case.guild_id, by) as change:
        stands = (tables.cases.c.status == case.status, tables.cases.c.label == case.label)
        if not await cases.claim(change.db, case.guild_id, case.id, *stands):
            return False
        await _teach(change, file, lesson)
    return True


async def reopen(
    servers: Servers, file: CaseFile, ruled: Status, by: int, pictures_of: PicturesOf
) -> bool:
    """Undo a ruling: its lesson, fingerprints, strikes, timeouts and deletions."""
    guild_id, case_id = file.case.guild_id, file.case.id
    async with servers.db.read() as db:
        logged = await _logged_ruling(db, file.case)
    displaced = await _displaced(servers, file, logged.get("displaced", {}), pictures_of)
    async with changing(servers, guild_id, by) as change:
        stands = tables.cases.c.status == ruled
        undone = {"status": Status.OPEN, "label": None, "resolved_by": None}
        if not await cases.claim(change.db, guild_id, case_id, stands, **undone):
            return False
        file = await _load(change, case_id)
        await consequences.settle(change, file)
        await consequences.resume_timeouts(change, file, logged.get("timeouts", {}))
        await _retract(change, file.case)
        taken = tables.marks.c.key.in_([mark.key for mark in displaced])
        newer = {mark.key for mark in await marks.load(change.db, guild_id, taken)}
        await change.mark([mark for mark in displaced if mark.key not in newer])
        await change.log("ruling", case=case_id, status=Status.OPEN)
    return True


async def update_messages(servers: Servers, messages: Sequence[CaseMessage]) -> None:
    """Store how messages stand now, unless their removal has begun meanwhile."""
    column = tables.messages.c
    async with servers.db.write() as db:
        for message in messages:
            row = column.case_id == message.case_id, column.id == message.id, column.wanted
            names = ("content", "parts", "attachments", "live_ids")
            values = {name: getattr(message, name) for name in names}
            await db.execute(update(tables.messages).where(*row).values(values))


async def retry(servers: Servers, case: Case, by: int) -> None:
    """Make whatever Discord refused in a case due again."""
    async with changing(servers, case.guild_id, by) as change:
        if not await cases.claim(change.db, case.guild_id, case.id):
            return
        file = await _load(change, case.id)
        messages = [message for message in file.messages if message.error]
        penalties = [penalty for penalty in file.penalties if penalty.error]
        for message in messages:
            message.due = True
        for penalty in penalties:
            penalty.due = True
        await cases.put_messages(change.db, messages)
        await cases.put_penalties(change.db, penalties)


async def remove_copies(servers: Servers, file: CaseFile, copies: Sequence[Post], by: int) -> bool:
    """Add copies to an upheld case, so that they go with it, and come back with its undo."""
    guild_id, case_id = file.case.guild_id, file.case.id
    async with changing(servers, guild_id, by) as change:
        if not await cases.claim(change.db, guild_id, case_id, cases.UPHELD):
            return False
        await cases.put_messages(change.db, (new_message(case_id, post) for post in copies))
        await consequences.settle(change, await _load(change, case_id))
    return True


async def _teach(change: Change, file: CaseFile, lesson: Lesson) -> None:
    source = file.messages[0]
    stored = lessons.stored(lesson, change.by, change.at, source.author_id, source.channel_id)
    edits = await lessons.plan_teaching(change.db, change.server.id, [stored])
    if change_id := await change.edit_lessons(edits, "teach", case=file.case.id):
        await cases.change(change.db, [file.case.id], change_id=change_id)


async def _retract(change: Change, case: Case) -> None:
    """Take back the fingerprints and the lesson that came from a case."""
    await change.unmark(tables.marks.c.case_id == case.id)
    if case.change_id:
        edits = await lessons.plan_reverting(change.db, case.guild_id, [case.change_id])
        await change.edit_lessons(edits, "undo", of=case.change_id)
        await cases.change(change.db, [case.id], change_id=None)


async def _load(change: Change, case_id: int) -> CaseFile:
    file = await cases.open_file(change.db, change.server.id, case_id)
    assert file is not None  # the caller has just claimed it
    return file


async def _logged_ruling(db: AsyncConnection, case: Case) -> dict[str, Any]:
    column = tables.changes.c
    query = select(column.detail).where(
        column.guild_id == case.guild_id,
        column.at >= case.at,
        column.kind == "ruling",
        column.detail["case"].as_integer() == case.id,
    )
    return await db.scalar(query.order_by(column.id.desc()).limit(1)) or {}


async def _displaced(
    servers: Servers, file: CaseFile, marked_at: dict[str, float], pictures_of: PicturesOf
) -> list[StoredMark]:
    """Make again the marks that a ruling replaced. A copy in the log would escape erasure."""
    server, found = await servers.get(file.case.guild_id), []
    for case_id, at in marked_at.items():
        async with servers.db.read() as db:
            earlier = await cases.open_file(db, server.id, int(case_id))
        if earlier and earlier.messages:
            upheld = earlier.case.status != Status.OVERTURNED
            found += marks_of(server, earlier, await pictures_of(earlier) if upheld else (), at)
    keys = {message.key for message in file.messages}.union(matched_pictures(file))
    return [mark for mark in found if mark.key in keys and mark.expires_at > servers.clock()]
