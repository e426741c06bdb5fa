"""Finding channels and members, and speaking in a server."""

import logging

import aiohttp
import discord

from dechaff.config import resolve
from dechaff.locales import Translate, translator
from dechaff.service.servers import Servers

log = logging.getLogger(__name__)

Channel = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread
Place = discord.abc.GuildChannel | discord.Thread

_LOCALES = {"english": "en-US", "simplified": "zh-CN", "traditional": "zh-TW"}
UNKNOWN_MESSAGE = 10008
NO_PINGS = discord.AllowedMentions.none()
# RateLimited is raised in a host bot that sets `max_ratelimit_timeout`. OSError covers timeouts.
CALL_FAILED = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)


def chain_of(place: Place | None) -> list[int]:
    """Return the scopes that a place inherits from, widest first, ending with its own."""
    if isinstance(place, discord.Thread):
        return [*(chain_of(place.parent) or [place.parent_id]), place.id]
    return [scope for scope in (place.category_id, place.id) if scope] if place else []


def server_language(servers: Servers, guild: discord.Guild) -> Translate:
    """Only Community servers can choose a locale in Discord, hence the setting."""
    server = servers.loaded.get(guild.id)
    settings = (
        server.rules().settings if server else resolve(servers.config, guild.id, (), {}).settings
    )
    return translator(_LOCALES.get(settings.language, guild.preferred_locale.value))


async def find_place(guild: discord.Guild, channel_id: int) -> Place | None:
    """Archived threads are not cached, so they take a call."""
    try:
        return guild.get_channel_or_thread(channel_id) or await guild.fetch_channel(channel_id)
    except (discord.NotFound, discord.Forbidden, discord.InvalidData):
        return None


async def find_member(guild: discord.Guild, user_id: int) -> discord.Member | None:
    try:
        return guild.get_member(user_id) or await guild.fetch_member(user_id)
    except discord.NotFound:
        return None


def needed_to_read(place: Place) -> list[str]:
    """A voice channel's chat is closed to whoever may not connect to it."""
    is_voice = isinstance(place, discord.VoiceChannel | discord.StageChannel)
    return ["view_channel", "read_message_history", *["connect"] * is_voice]


def can_read_history(member: discord.Member, place: Place) -> bool:
    may = place.permissions_for(member)
    return all(getattr(may, permission) for permission in needed_to_read(place))


def can_speak(channel: Channel, *, embeds: bool = False) -> bool:
    may = channel.permissions_for(channel.guild.me)
    sends = (
        may.send_messages_in_threads if isinstance(channel, discord.Thread) else may.send_messages
    )
    return may.view_channel and sends and (may.embed_links or not embeds)


def log_channel(guild: discord.Guild, channel_id: int | None) -> Channel | None:
    """Return the log channel if there is one that the bot can post cards in."""
    channel = guild.get_channel_or_thread(channel_id or 0)
    return channel if isinstance(channel, Channel) and can_speak(channel, embeds=True) else None


async def announce(guild: discord.Guild, channel_id: int | None, text: str) -> None:
    """Tell a server's moderators something, if they have a log channel."""
    if channel := log_channel(guild, channel_id):
        try:
            await channel.send(text, allowed_mentions=NO_PINGS)
        except CALL_FAILED as error:
            log.warning("Could not post in the log channel of server %d: %s", guild.id, error)


def is_passing(error: BaseException) -> bool:
    """Say whether the same call may work later."""
    return (
        not isinstance(error, discord.HTTPException) or error.status == 429 or error.status >= 500
    )
