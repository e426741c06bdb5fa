"""What in a server's permissions keeps the bot from its job, and how to mend each thing."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import discord

from dechaff.cogs import wording
from dechaff.cogs.access import staff_roles
from dechaff.cogs.places import Channel, chain_of, log_channel
from dechaff.core.settings import Moderation
from dechaff.locales import N_, Translate
from dechaff.service.server import Server

Subject = discord.abc.GuildChannel | discord.Thread | discord.Role
# The settings at a chain of category and channel; the server's at an empty one.
SettingsAt = Callable[[Sequence[int]], Moderation]

_NAMED = 8
_BLIND = N_("I cannot see {names}. Give my role View Channel there, or exempt them.")
_SHUT_OUT = N_("I cannot see {names}. That is fine for staff rooms and notice boards.")
_CANNOT_DELETE = N_("I cannot delete in {names}. Give my role Manage Messages there.")
_CANNOT_RESTORE = N_(
    "I cannot put a wrongly removed message back in {names}. "
    "Give my role Send Messages, Send Messages in Threads and Attach Files there."
)
_NO_TIMEOUTS = N_("I cannot time anyone out. Give my role Timeout Members.")
_OUTRANKED = N_(
    "I cannot time out members of {names}. In Server Settings > Roles, drag my role above them."
)
_ROLE_GONE = N_("The moderator role no longer exists. Pick another in `/dechaff setup`.")
_NO_LOG = N_("There is no log channel, so nobody sees my cards. Pick one in `/dechaff setup`.")
_LOG_GONE = N_("The log channel no longer exists. Pick another in `/dechaff setup`.")
_LOG_CLOSED = N_(
    "I cannot post cards in {names}. "
    "Give my role View Channel, Send Messages and Embed Links there."
)
_LOG_OPEN = N_(
    "Members can read the log channel {names}. Make it private to your moderators and me."
)


class Problem(NamedTuple):
    message: str  # with its remedy
    subjects: Sequence[Subject] = ()

    @property
    def harmless(self) -> bool:
        return self.message == _SHUT_OUT

    def text(self, t: Translate, name: Callable[[Subject], str] = lambda it: it.mention) -> str:
        return t(self.message, names=wording.listed(list(map(name, self.subjects)), _NAMED))


def problems(guild: discord.Guild, settings_at: SettingsAt) -> list[Problem]:
    """Check a server. There is at most one problem of each kind, however many channels have it."""
    overall = settings_at(())
    screened = {
        channel: settings
        for channel in sorted(guild.channels, key=lambda channel: channel.position)
        if not isinstance(channel, discord.CategoryChannel)
        and not (settings := settings_at(chain_of(channel))).exempt
    }
    everywhere = (overall, *screened.values())
    staff = set(staff_roles(guild, overall))
    members = [role for role in guild.roles if role.id not in staff and not role.is_bot_managed()]
    found: dict[str, list[Subject]] = {}
    for message, subject in (
        *_of_logs(guild, everywhere, members),
        *_of_channels(guild.me, list(screened), members),
        *_of_roles(guild, everywhere, members),
    ):
        found.setdefault(message, []).extend([subject] if subject else [])
    return [Problem(*problem) for problem in found.items()]


async def checkup(guild: discord.Guild, server: Server) -> list[Problem]:
    """Check a running server in a thread, since 500 channels would stall the event loop."""
    overall, chains = server.rules().settings, map(chain_of, guild.channels)
    settings = {tuple(chain): server.rules(chain).settings for chain in chains}
    return await asyncio.to_thread(
        problems, guild, lambda chain: settings.get(tuple(chain), overall)
    )


def _of_logs(
    guild: discord.Guild, everywhere: Sequence[Moderation], members: Sequence[discord.Role]
) -> Iterator[tuple[str, Subject | None]]:
    for channel_id in dict.fromkeys(settings.log_channel for settings in everywhere):
        channel = guild.get_channel_or_thread(channel_id or 0)
        if not isinstance(channel, Channel):
            yield _LOG_GONE if channel_id else _NO_LOG, None
            continue
        if not log_channel(guild, channel_id):
            yield _LOG_CLOSED, channel
        is_private = isinstance(channel, discord.Thread) and channel.is_private()
        if not is_private and any(channel.permissions_for(role).view_channel for role in members):
            yield _LOG_OPEN, channel


def _of_channels(
    me: discord.Member,
    channels: Sequence[discord.abc.GuildChannel],
    members: Sequence[discord.Role],
) -> Iterator[tuple[str, Subject | None]]:
    member_ids = {role.id for role in members}
    # In a server with a gate, posting comes with a role and not with @everyone.
    ablest = max(
        members,
        key=lambda role: role.permissions.view_channel + role.permissions.send_messages,
        default=me.guild.default_role,
    )

    def members_post_in(channel: discord.abc.GuildChannel) -> bool:
        roles = (ablest, *(role for role in channel.changed_roles if role.id in member_ids))
        return any(
            may.view_channel and may.send_messages for may in map(channel.permissions_for, roles)
        )

    for channel in channels:
        may = channel.permissions_for(me)
        has_threads = isinstance(channel, discord.TextChannel | discord.ForumChannel)
        restores = (
            may.send_messages
            and may.attach_files
            and (may.send_messages_in_threads or not has_threads)
        )
        if not may.view_channel:
            yield _BLIND if members_post_in(channel) else _SHUT_OUT, channel
        elif not may.manage_messages:
            yield _CANNOT_DELETE, channel
        elif not restores and members_post_in(channel):
            yield _CANNOT_RESTORE, channel


def _of_roles(
    guild: discord.Guild, everywhere: Sequence[Moderation], members: Sequence[discord.Role]
) -> Iterator[tuple[str, Subject | None]]:
    overall, me = everywhere[0], guild.me
    if overall.moderator_role and not guild.get_role(overall.moderator_role):
        yield _ROLE_GONE, None
    if not any(each.burst_timeout_minutes or any(each.strike_ladder) for each in everywhere):
        return
    if not me.guild_permissions.moderate_members:
        yield _NO_TIMEOUTS, None
    top = me.top_role
    for role in reversed(members):
        if role > top and role.id not in overall.exempt_roles:
            yield _OUTRANKED, role
