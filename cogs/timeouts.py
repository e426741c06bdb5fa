"""Giving timeouts, one at a time in each server, and lifting only our own."""

import asyncio
import logging
from collections import Counter, OrderedDict
from collections.abc import Iterable
from datetime import UTC, datetime

import discord

from dechaff.cogs.board import Board
from dechaff.cogs.failures import RETRYING, failure
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import CALL_FAILED, server_language
from dechaff.core.settings import DAY
from dechaff.service.servers import Servers
from dechaff.store import cases, outcomes
from dechaff.store.records import Penalty, Work
from dechaff.store.tables import penalties

log = logging.getLogger(__name__)

_MEMBERS_KEPT = 2000
_FRESH_SECONDS = 30
_LONGEST = 28 * DAY - 300  # what Discord allows, by a clock that may be behind ours


class Timeouts:
    def __init__(
        self, servers: Servers, outage: Outage, board: Board, counts: Counter[str]
    ) -> None:
        self._servers = servers
        self._outage = outage
        self._board = board
        self._counts = counts
        # By server, then by case and member.
        self.queues: dict[int, OrderedDict[tuple[int, int], asyncio.Future[None]]] = {}
        self._unsettled: dict[asyncio.Future[None], int] = {}  # with its case
        self._members: OrderedDict[tuple[int, int], tuple[discord.Member, float]] = OrderedDict()

    def remember(self, member: discord.Member) -> None:
        """Saves a call for each account in a raid, since the bot has no member list."""
        self._members[member.guild.id, member.id] = member, discord.utils.utcnow().timestamp()
        self._members.move_to_end((member.guild.id, member.id))
        if len(self._members) > _MEMBERS_KEPT:
            self._members.popitem(last=False)

    def order(self, guild: discord.Guild, due: Iterable[Penalty], *, first: bool = False) -> None:
        """Queue stored penalties. Rate limits can make a raid's take minutes."""
        for penalty in due:
            if guild.id not in self.queues:
                self.queues[guild.id] = OrderedDict()
                self._servers.tasks.spawn(self._work(guild))
            queue, key = self.queues[guild.id], (penalty.case_id, penalty.user_id)
            if key not in queue:
                queue[key] = asyncio.Future()
                self._unsettled[queue[key]] = penalty.case_id
            queue.move_to_end(key, last=not first)

    async def settled(self, case_id: int) -> None:
        if waiting := [one for one, of_case in self._unsettled.items() if of_case == case_id]:
            await asyncio.wait(waiting)

    async def _work(self, guild: discord.Guild) -> None:
        queue = self.queues[guild.id]
        try:
            while queue:
                key, settled = queue.popitem(last=False)
                try:
                    await self._serve(guild, *key)
                except Exception:  # it stays due, and those behind it go on
                    log.exception("Could not settle a timeout of case %d", key[0])
                del self._unsettled[settled]
                settled.set_result(None)
        finally:
            del self.queues[guild.id]

    async def _serve(self, guild: discord.Guild, case_id: int, user_id: int) -> None:
        """Ask the store again, since a moderator may have overturned the case meanwhile."""
        still_due = penalties.c.case_id == case_id, penalties.c.user_id == user_id, penalties.c.due
        for penalty in await self._outage.read(guild, cases.find_penalties, guild.id, *still_due):
            penalty.error = await self._settle(guild, penalty)
            penalty.due = penalty.error == RETRYING
            if penalty.error or penalty.timeout_wanted:
                self._counts["failed" if penalty.error else "timeout"] += 1
            await self._outage.write(guild, outcomes.save_outcomes, Work({case_id}, [], [penalty]))
            self._board.refresh(guild, [case_id])

    async def _settle(self, guild: discord.Guild, penalty: Penalty) -> str:
        """Bring a member's timeout in line with the penalty. Return a failure's code, if any."""
        now = discord.utils.utcnow().timestamp()
        wanted = penalty.timeout_wanted
        if max(wanted or 0, penalty.timeout_given or 0) <= now:
            return ""
        if not guild.me.guild_permissions.moderate_members:
            return "no_moderate_members"
        member, seen_at = self._members.pop((guild.id, penalty.user_id), (None, 0.0))
        try:
            if (
                member is None
                or penalty.timeout_given
                or penalty.timeout_by
                or now - seen_at > _FRESH_SECONDS
            ):
                member = await guild.fetch_member(penalty.user_id)
            return await self._apply(member, penalty)
        except CALL_FAILED as error:
            return (
                "left"
                if isinstance(error, discord.NotFound)
                else failure(error, "no_moderate_members")
            )

    async def _apply(self, member: discord.Member, penalty: Penalty) -> str:
        if member.guild_permissions.administrator:
            return "administrator"
        if member.top_role >= member.guild.me.top_role:
            return "no_moderate_members"
        wanted = penalty.timeout_wanted
        wanted = wanted and min(wanted, self._servers.clock() + _LONGEST)
        current = member.timed_out_until.timestamp() if member.timed_out_until else 0.0
        is_ours = abs(current - (penalty.timeout_given or -2)) < 2
        if is_ours or (wanted and wanted > current + 2):  # never cut short someone else's
            t = server_language(self._servers, member.guild)
            await member.timeout(
                datetime.fromtimestamp(wanted, UTC) if wanted else None,
                reason=t("dechaff case {id}", id=penalty.case_id),
            )
        penalty.timeout_given = wanted
        return ""
