"""Says once, on joining a server, how to begin."""

import logging
from datetime import timedelta

import discord

from dechaff.cogs.places import CALL_FAILED, NO_PINGS, can_speak, server_language
from dechaff.service.servers import Servers
from dechaff.store import guilds

log = logging.getLogger(__name__)

# A host bot that gains the extension must not greet every server that it has long been in.
_LATELY = timedelta(days=14)
AT_ONCE = 5


async def greet_missed(servers: Servers, joined: list[discord.Guild]) -> None:
    """Greet a few of the servers that invited the bot while it was offline."""
    since, greeted = discord.utils.utcnow() - _LATELY, 0
    for guild in joined:
        if guild.unavailable or (guild.me.joined_at or since) <= since:
            continue
        if not await _has_begun(servers, guild.id):
            greeted += await greet(servers, guild)
        if greeted == AT_ONCE or servers.tasks.draining:
            return


async def _has_begun(servers: Servers, guild_id: int) -> bool:
    if guild_id in servers.config.guilds:
        return True
    async with servers.db.read() as db:
        row = await guilds.get(db, guild_id)
        return row.greeted or bool(await guilds.overrides(db, guild_id))


async def greet(servers: Servers, guild: discord.Guild) -> bool:
    """Return False if there was no need, or nowhere to speak."""
    server = await servers.get(guild.id)
    settings = server.rules().settings
    wanted = (
        guild.get_channel(settings.log_channel or 0),
        guild.public_updates_channel,  # where Discord itself writes to moderators
        guild.system_channel,
        *guild.text_channels,
    )
    open_to_me = (it for it in wanted if isinstance(it, discord.TextChannel) and can_speak(it))
    if (channel := next(open_to_me, None)) is None:
        return False
    async with server.lock, servers.db.write() as db:
        if (await guilds.get(db, guild.id)).greeted:
            return False
        await guilds.put(db, guild.id, greeted=True)
    t = server_language(servers, guild)
    lines = [
        t(
            "Hello! I filter spam and scams. To begin, someone with Manage Server runs "
            "`/dechaff setup`, which takes a minute."
        ),
        t("For now I only watch, and remove nothing.")
        if settings.mode == "watch"
        else t("I am already set to remove spam. `/dechaff pause` stops me."),
    ]
    try:
        await channel.send("\n".join(lines), allowed_mentions=NO_PINGS)
    except CALL_FAILED as error:
        log.warning("Could not greet server %d: %s", guild.id, error)
    return True
