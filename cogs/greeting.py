"""Says once, on joining a server, how to begin."""

import logging

import discord
from discord.ext import commands

from dechaff.cogs.desk import Desk
from dechaff.cogs.places import CALL_FAILED, NO_PINGS, can_speak, server_language
from dechaff.store import guilds
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)


class Greeting(commands.Cog, name="dechaff.greeting"):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        try:
            await self._greet(guild)
        except StoreUnavailable as error:
            self.desk.outage.began(error)
        except CALL_FAILED as error:
            log.warning("Could not greet server %d: %s", guild.id, error)

    async def _greet(self, guild: discord.Guild) -> None:
        servers = self.desk.servers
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
            return
        async with server.lock, servers.db.write() as db:
            if (await guilds.get(db, guild.id)).greeted:
                return
            await guilds.put(db, guild.id, greeted=True)
        t = server_language(self.desk.servers, guild)
        lines = [
            t(
                "Hello! I filter spam and scams. To begin, someone with Manage Server runs "
                "`/dechaff setup`, which takes a minute."
            ),
            t("For now I only watch, and remove nothing.")
            if settings.mode == "watch"
            else t("I am already set to remove spam. `/dechaff pause` stops me."),
        ]
        await channel.send("\n".join(lines), allowed_mentions=NO_PINGS)
