"""A moderator's ruling on a case, and taking it back."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from dechaff.core import known
from dechaff.core.lesson import MAX_LESSON_CHARACTERS, NORMAL, Lesson
from dechaff.core.post import Post
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.service.cautions import Caution, caution
from dechaff.service.changes import Change, changing
from dechaff.service.filing import ladder_minutes, new_message
from dechaff.service.servers import Servers
from dechaff.store import cases, lessons, tables
from dechaff.store.marks import StoredMark
from dechaff.store.records import CaseFile, CaseMessage, Penalty, Status
from dechaff.store.retention import DAY

_MARKS_PER_CASE = 50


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
) -> Ruling | None:
    """Rule on an open case, or return None if someone else was first."""
    guild_id, case_id = file.case.guild_id, file.case.id
    teaches = status != Status.REMOVED and servers.config.learn_from_members
    lesson = lesson_of(file, label) if teaches else None
    held_back = lesson and await caution(servers, guild_id, lesson, from_member=True)
    async with changing(servers, guild_id, by) as change:
        is_open = tables.cases.c.status == Status.OPEN
        if not await cases.claim(
            change.db, guild_id, case_id, is_open, status=status, label=label, resolved_by=by
        ):
            return None
        file = await _settle(change, case_id)
        marks = [] if status == Status.REMOVED else _marks(change, file, label, pictures)
        if status == Status.OVERTURNED:
            matched = [signal.detail for signal in file.case.signals if signal.check == "picture"]
            await change.unmark(tables.marks.c.key.in_(matched))
        await change.mark(marks)
        if lesson and not held_back:
            await _teach(change, file, lesson)
        await change.log("ruling", case=case_id, status=status, fingerprints=len(marks))
    change.server.incidents.close(case_id)
    if status != Status.OVERTURNED:
        for message in file.messages:
            change.server.detector.budget.drop(message.id)
    return Ruling(bool(lesson) and not held_back, len(marks), held_back)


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


async def reopen(servers: Servers, file: CaseFile, ruled: Status, by: int) -> bool:
    """Undo a ruling: its lesson, fingerprints, strikes, timeouts and deletions."""
    guild_id, case_id = file.case.guild_id, file.case.id
    async with changing(servers, guild_id, by) as change:
        case = await cases.get(change.db, guild_id, case_id)
        if case is None or case.status != ruled:
            return False
        undone = {"status": Status.OPEN, "label": None, "resolved_by": None, "change_id": None}
        await cases.claim(change.db, guild_id, case_id, **undone)
        await _settle(change, case_id)
        await change.unmark(tables.marks.c.case_id == case_id)
        if case.change_id:
            edits = await lessons.plan_reverting(change.db, guild_id, [case.change_id])
            await change.edit_lessons(edits, "undo", of=case.change_id)
        await change.log("ruling", case=case_id, status=Status.OPEN, fingerprints=0)
    return True


async def remove_copies(servers: Servers, file: CaseFile, copies: Sequence[Post], by: int) -> bool:
    """Add copies to an upheld case, so that they go with it, and come back with its undo."""
    guild_id, case_id = file.case.guild_id, file.case.id
    async with changing(servers, guild_id, by) as change:
        if not await cases.claim(change.db, guild_id, case_id, cases.UPHELD):
            return False
        await cases.put_messages(change.db, (new_message(case_id, post) for post in copies))
        await _settle(change, case_id, strike=False)
    return True


async def _teach(change: Change, file: CaseFile, lesson: Lesson) -> None:
    source = file.messages[0]
    stored = lessons.stored(lesson, change.by, change.at, source.author_id, source.channel_id)
    edits = await lessons.plan_teaching(change.db, change.server.id, [stored])
    if change_id := await change.edit_lessons(edits, "teach", case=file.case.id):
        await cases.change(change.db, [file.case.id], change_id=change_id)


async def _settle(change: Change, case_id: int, *, strike: bool = True) -> CaseFile:
    """Work out from a case's status where its messages and timeouts should be."""
    file = await cases.open_file(change.db, change.server.id, case_id)
    assert file is not None  # the caller has just claimed it
    status, upheld = file.case.status, file.case.status in (Status.CONFIRMED, Status.REMOVED)
    moved: list[CaseMessage] = []
    for message in file.messages:
        wanted = status == Status.OVERTURNED or not (upheld or message.condemned)
        if wanted != message.wanted or wanted != message.present:
            message.wanted, message.due = wanted, True
            moved.append(message)
    await cases.put_messages(change.db, moved)
    if upheld and strike:
        await _strike(change, file)
    elif not upheld:
        lifted = [
            p
            for p in file.penalties
            if p.timeout_wanted and (status == Status.OVERTURNED or not p.automatic)
        ]
        for penalty in lifted:
            penalty.timeout_wanted, penalty.due = None, True
        await cases.put_penalties(change.db, lifted)
    await change.recheck_trust(file.author_ids)
    return file


async def _strike(change: Change, file: CaseFile) -> None:
    case, server = file.case, change.server
    settings = server.rules_in(case.channel_id).settings
    held = {penalty.user_id: penalty for penalty in file.penalties}
    strikes = await cases.strikes(change.db, server.id, file.author_ids, change.at, besides=case.id)
    struck = []
    for user_id in file.author_ids:
        penalty = held.get(user_id) or Penalty(
            case_id=case.id, user_id=user_id, strike_until=0, automatic=False
        )
        if not penalty.automatic:  # else the bot has already given this case's strike
            penalty.strike_until = change.at + settings.strike_days * DAY
            minutes = ladder_minutes(settings, strikes.get(user_id, 0))
            if minutes and settings.mode == "enforce" and not penalty.timeout_wanted:
                penalty.timeout_wanted, penalty.due = change.at + minutes * 60, True
            struck.append(penalty)
    await cases.put_penalties(change.db, struck)


def _marks(
    change: Change, file: CaseFile, label: str, pictures: Sequence[bytes]
) -> list[StoredMark]:
    found: dict[str, tuple[str, bytes, CaseMessage]] = {}
    for message in file.messages[:_MARKS_PER_CASE]:
        outline = sketch(read(message.text, change.server.rules_in(message.channel_id).links))
        if label == NORMAL and message.text and (outline or file.case.action):
            found[message.key] = known.APPROVAL, b"", message
        elif outline:
            found[message.key] = known.TEXT, outline.to_bytes(), message
    kind = known.ILLUSTRATION if found else known.PICTURE
    for fingerprint in pictures if file.messages else ():
        found[hashlib.blake2b(fingerprint, digest_size=16).hexdigest()] = (
            kind,
            fingerprint,
            file.messages[0],
        )
    days = change.server.rules_in(file.case.channel_id).settings.fingerprint_days
    assert change.by is not None
    return [
        StoredMark(
            change.server.id,
            key,
            kind,
            fingerprint,
            label,
            file.case.id,
            message.author_id,
            message.channel_id,
            change.by,
            change.at,
            change.at + days * DAY,
        )
        for key, (kind, fingerprint, message) in found.items()
        if days
    ]
