"""Cases that people open or add to: a moderator's mark, a member's report, an appeal."""

from collections import OrderedDict
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.lesson import NORMAL, text_key
from dechaff.core.post import Post
from dechaff.core.verdict import Action
from dechaff.service.filing import new_case, new_message
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.store import cases, guilds, tables
from dechaff.store.records import Case, CaseFile, CaseMessage, Status

REPORTS, REPORT_SECONDS = 5, 600
_REPORTERS_KEPT = 10_000
# Ahead of every case that the classifier is merely unsure of.
_REPORT_DOUBT, _APPEAL_DOUBT = 1.0, 2.0


async def case_for(
    servers: Servers,
    guild_id: int,
    post: Post,
    reported_by: int | None = None,
    *,
    alone: bool = False,
) -> CaseFile:
    """Return the open case that is about this very message, opening one if need be.

    A report joins any case that holds the message, even a closed one: it has been seen.
    `alone` passes over a case that holds other messages too.
    """
    server = await servers.get(guild_id)
    verdict = server.detector.judge(post, server.rules_in(post.channel_id))
    async with servers.db.write() as db:
        for row in reversed(
            await cases.find_messages(db, guild_id, tables.messages.c.id == post.id)
        ):
            file = (
                await cases.open_file(db, guild_id, row.case_id)
                if row.key == text_key(post.text)
                else None
            )
            if file and (
                reported_by
                or (
                    file.case.status == Status.OPEN
                    and all(other.key == row.key for other in file.messages)
                    and not (alone and len(file.messages) > 1)
                )
            ):
                return file
        case = new_case(server, post, verdict, servers.clock())
        case.action, case.signals, case.card_due = Action.ALLOW, [], bool(reported_by)
        case.category = "spam" if case.category == NORMAL else case.category
        if reported_by:
            case.reported_by, case.doubt = reported_by, _REPORT_DOUBT
        await guilds.ensure(db, guild_id)
        await cases.add(db, case)
        message = new_message(case.id, post)
        await cases.put_messages(db, [message])
    return CaseFile(case, [message], [])


async def appealable(servers: Servers, guild_id: int, user_id: int) -> CaseFile | None:
    """Return the latest case in which a member's message was removed."""
    column = tables.messages.c
    theirs = (column.author_id == user_id, ~column.present, ~column.wanted)
    async with servers.db.read() as db:
        removed = await cases.find_messages(db, guild_id, *theirs)
        return await cases.open_file(db, guild_id, removed[-1].case_id) if removed else None


async def appeal(servers: Servers, case: Case, user_id: int, reason: str) -> int | None:
    """Put a member's part of a case before the moderators, once. Return the case that holds it.

    That case is open, and gets a new card, since nobody sees an old one change. Its messages stay
    removed and its strike stands meanwhile.
    """
    server, column = await servers.get(case.guild_id), tables.cases.c
    async with server.lock, servers.db.write() as db:
        may = column.appealed_by.is_(None), column.status != Status.OVERTURNED
        is_first = await cases.claim(db, server.id, case.id, *may)
        file = await cases.open_file(db, server.id, case.id)
        if not (is_first and file and user_id in file.author_ids):
            return None
        case_id = await _part(db, server, file, user_id)
        if file.case.status != Status.OPEN:
            removed = tables.messages.c.case_id == case_id, ~tables.messages.c.wanted
            await db.execute(update(tables.messages).where(*removed).values(condemned=True))
            struck = tables.penalties.c.case_id == case_id
            await db.execute(update(tables.penalties).where(struck).values(automatic=True))
        await cases.change(
            db,
            [case_id],
            status=Status.OPEN,
            category=file.case.label or file.case.category,
            appealed_by=user_id,
            appeal=reason,
            doubt=_APPEAL_DOUBT,
            card_id=None,
        )
    server.incidents.close(case_id)  # others must not join an appeal
    return case_id


async def single_out(servers: Servers, case: Case, user_id: int) -> int | None:
    """Return a case that holds one member's messages and nobody else's, if they are in this one."""
    server = await servers.get(case.guild_id)
    async with server.lock, servers.db.write() as db:
        await cases.claim(db, server.id, case.id)
        file = await cases.open_file(db, server.id, case.id)
        if file is None or user_id not in file.author_ids:
            return None
        return await _part(db, server, file, user_id)


async def _part(db: AsyncConnection, server: Server, file: CaseFile, user_id: int) -> int:
    """Move a member to a case of their own, so that clearing them does not clear a whole raid."""
    old = file.case
    if file.author_ids == [user_id]:
        return old.id
    own = [message for message in file.messages if message.author_id == user_id]
    others = [message for message in file.messages if message.author_id != user_id]
    new = replace(old, change_id=None, reported_by=None, card_due=True, **_about(server, old, own))
    new.card_id = new.appealed_by = new.appeal = None
    await cases.add(db, new)
    await cases.change(db, [old.id], **_about(server, old, others))
    await cases.put_messages(db, [replace(message, case_id=new.id) for message in own])
    ids = [message.id for message in own]
    files, messages, penalties = tables.files, tables.messages, tables.penalties
    for table, theirs in (
        (files, files.c.message_id.in_(ids)),
        (penalties, penalties.c.user_id == user_id),
    ):
        await db.execute(
            update(table).where(table.c.case_id == old.id, theirs).values(case_id=new.id)
        )
    await db.execute(delete(messages).where(messages.c.case_id == old.id, messages.c.id.in_(ids)))
    return new.id


def _about(server: Server, case: Case, messages: list[CaseMessage]) -> dict[str, Any]:
    """A case's words and links must come from its own messages, whose readers may see them."""
    first = messages[0]
    explained = server.detector.explain(first.text, server.rules_in(first.channel_id))
    signals = [
        signal._replace(detail="")
        if signal.check.endswith("_link") and signal.detail not in first.text
        else signal
        for signal in case.signals
    ]
    return {"channel_id": first.channel_id, "words": list(explained.words), "signals": signals}


class ReportLimit:
    def __init__(self) -> None:
        self._times: OrderedDict[tuple[int, int], list[float]] = OrderedDict()

    def allows(self, guild_id: int, user_id: int, now: float) -> bool:
        earlier = self._times.pop((guild_id, user_id), [])
        recent = [at for at in earlier if now - at < REPORT_SECONDS]
        self._times[guild_id, user_id] = [*recent, now][:REPORTS]
        if len(self._times) > _REPORTERS_KEPT:
            self._times.popitem(last=False)
        return len(recent) < REPORTS
