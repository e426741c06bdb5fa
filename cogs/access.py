"""Who counts as a moderator, and who may see a channel's messages."""

import asyncio
from collections.abc import Collection, Iterable

import discord

from dechaff.cogs.lookups import Lookups
from dechaff.cogs.places import Place, can_read_history, needed_to_read
from dechaff.core.settings import Moderation

_MAX_LOOKUPS = 50


def _moderates(may: discord.Permissions) -> bool:
    return may.administrator or may.manage_guild or may.manage_messages


def is_moderator(member: discord.Member, settings: Moderation) -> bool:
    return _moderates(member.guild_permissions) or bool(
        member.get_role(settings.moderator_role or 0)
    )


def staff_roles(guild: discord.Guild, settings: Moderation) -> list[int]:
    return [
        role.id
        for role in guild.roles
        if _moderates(role.permissions) or role.id == settings.moderator_role
    ]


def can_read(member: discord.Member, place: Place | None) -> bool:
    """Nobody can be shown to have had access to a channel that is gone, but for administrators."""
    if place is None or (isinstance(place, discord.Thread) and place.parent is None):
        return member.guild_permissions.administrator
    is_private = isinstance(place, discord.Thread) and place.is_private()
    if is_private and not place.permissions_for(member).manage_threads:
        return False
    return can_read_history(member, place)


async def readable(
    lookups: Lookups, member: discord.Member, channel_ids: Iterable[int], here: int | None
) -> set[int]:
    """Return the channels whose messages a member may see. `here` is where they are asking from."""
    guild, ids = member.guild, set(channel_ids)
    if member.guild_permissions.administrator:
        return ids
    places: dict[int, Place | None] = {
        channel_id: guild.get_channel_or_thread(channel_id) for channel_id in ids
    }
    unknown = sorted(channel_id for channel_id in ids if not places[channel_id])[-_MAX_LOOKUPS:]
    found = await asyncio.gather(*(lookups.place(guild, channel_id) for channel_id in unknown))
    places.update(zip(unknown, found, strict=True))
    allowed = {channel_id for channel_id, place in places.items() if can_read(member, place)}
    thread = places.get(here or 0)
    if isinstance(thread, discord.Thread) and can_read(member, thread.parent):
        allowed.add(thread.id)  # being in a private thread proves membership
    return allowed


def has_outside_readers(log: Place, source: Place | None) -> bool:
    """Say whether anyone who reads the log could be unable to read the source.

    The bot has no member list, so this asks of every kind of member that the roles allow for.
    """
    if source is not None and source.id == log.id:
        return False
    if isinstance(source, discord.Thread):
        return source.is_private() or has_outside_readers(log, source.parent)
    if isinstance(log, discord.Thread):
        return log.parent is None or has_outside_readers(log.parent, source)
    if source is None:
        return True
    guild = log.guild
    in_log, in_source, needed = _Access(log), _Access(source), needed_to_read(source)
    roles = [
        role
        for role in guild.roles
        if not (role.permissions.administrator or role.is_bot_managed())
    ]
    barred = [role for role in roles if in_source.denies(needed, role.id)]
    # One role to open the log and one to close the source are all that a difference needs.
    kinds = [{role, other} for role in roles for other in (role, *barred)]
    return any(
        in_log.allows("view_channel", held, member_id)
        and not all(in_source.allows(permission, held, member_id) for permission in needed)
        for member_id in {0, *in_log.members, *in_source.members} - {guild.me.id, guild.owner_id}
        for held in kinds
    )


class _Access:
    """Discord's rule for overwrites, for a member known only by their roles."""

    def __init__(self, channel: discord.abc.GuildChannel) -> None:
        self._everyone = channel.guild.default_role
        self._overwrites = {
            target.id: overwrite for target, overwrite in channel.overwrites.items()
        }
        self.members = [target for target in self._overwrites if not channel.guild.get_role(target)]

    def denies(self, permissions: Iterable[str], role_id: int) -> bool:
        return any(self._says(permission, role_id) is False for permission in permissions)

    def _says(self, permission: str, target_id: int) -> bool | None:
        overwrite = self._overwrites.get(target_id)
        return None if overwrite is None else getattr(overwrite, permission)

    def allows(self, permission: str, roles: Collection[discord.Role], member_id: int) -> bool:
        by_roles = {self._says(permission, role.id) for role in roles if role != self._everyone} - {
            None
        }
        verdicts = (
            self._says(permission, member_id),
            any(by_roles) if by_roles else None,
            self._says(permission, self._everyone.id),
            any(getattr(role.permissions, permission) for role in (self._everyone, *roles)),
        )
        return next(verdict for verdict in verdicts if verdict is not None)
