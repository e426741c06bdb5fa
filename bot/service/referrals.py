"""Cases that people open or add to: a moderator's mark, a member's report, an appeal."""

from collections import OrderedDict

from dechaff.core.lesson import NORMAL, text_key
from dechaff.core.post import Post
from dechaff.core.verdict import Action
from dechaff.service.filing import new_case, new_message
from dechaff.service.servers import Servers
from dechaff.store import cases, guilds, tables
from dechaff.store.records import CaseFile, Status

REPORTS, REPORT_SECONDS = 5, 600
_REPORTERS_KEPT = 10_000
# Ahead of every case that the classifier is merely unsure of.
_REPORT_DOUBT, _APPEAL_DOUBT = 1.0, 2.0


async def case_for(
    servers: Servers, guild_id: int, post: Post, reported_by: int | None = None
) -> CaseFile:
    """Return the open case that is about this very message, opening one if need be.

    A report joins any case that holds the message, even a closed one: it has been seen.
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
    theirs = (tables.messages.c.author_id == user_id, ~tables.messages.c.present)
    async with servers.db.read() as db:
        removed = await cases.find_messages(db, guild_id, *theirs)
        return await cases.open_file(db, guild_id, removed[-1].case_id) if removed else None


async def appeal(servers: Servers, file: CaseFile, user_id: int, reason: str) -> bool:
    """Record an appeal, once a case. It gets a new card, since nobody sees an old one change."""
    async with servers.db.write() as db:
        unappealed = tables.cases.c.appealed_by.is_(None)
        values = {"appealed_by": user_id, "appeal": reason, "doubt": _APPEAL_DOUBT, "card_id": None}
        return await cases.claim(db, file.case.guild_id, file.case.id, unappealed, **values)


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
