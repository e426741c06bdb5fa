"""Giving timeouts, and lifting only our own."""

from collections import OrderedDict
from datetime import UTC, datetime

import discord

from dechaff.cogs.failures import failure
from dechaff.cogs.places import CALL_FAILED
from dechaff.store.records import Penalty

_MEMBERS_KEPT = 2000
_FRESH_SECONDS = 30


class Timeouts:
    def __init__(self) -> None:
        self._members: OrderedDict[tuple[int, int], tuple[discord.Member, float]] = OrderedDict()

    def remember(self, member: discord.Member) -> None:
        """Saves a call for each account in a raid, since the bot has no member list."""
        self._members[member.guild.id, member.id] = member, discord.utils.utcnow().timestamp()
        if len(self._members) > _MEMBERS_KEPT:
            self._members.popitem(last=False)

    async def settle(self, guild: discord.Guild, penalty: Penalty) -> str:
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
        current = member.timed_out_until.timestamp() if member.timed_out_until else 0.0
        is_ours = abs(current - (penalty.timeout_given or -2)) < 2
        if is_ours or (wanted and wanted > current + 2):  # never cut short someone else's
            await member.timeout(
                datetime.fromtimestamp(wanted, UTC) if wanted else None,
                reason=f"dechaff case {penalty.case_id}",
            )
        penalty.timeout_given = wanted
        return ""
