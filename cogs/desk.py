"""What the cogs and commands of one bot share."""

import asyncio
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Self, cast

import discord
from discord.ext import commands

from dechaff.cogs.backlog import Backlog
from dechaff.cogs.board import Board
from dechaff.cogs.drafts import Drafts
from dechaff.cogs.enforce import Enforcer
from dechaff.cogs.intake import Intake
from dechaff.cogs.lookups import Lookups
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import chain_of
from dechaff.config import load_config
from dechaff.core import reading
from dechaff.core.errors import DechaffError, phrase
from dechaff.locales import load_catalogues
from dechaff.media import Downloader, Painter, Pictures
from dechaff.service import upkeep
from dechaff.service.referrals import ReportLimit
from dechaff.service.reloading import ConfigWatcher, stamps_of
from dechaff.service.servers import Servers
from dechaff.starter import load_base
from dechaff.store.database import Database, StoreUnavailable

DRAIN_SECONDS = 20

Bot = commands.Bot | commands.AutoShardedBot


def _now() -> float:
    return discord.utils.utcnow().timestamp()


class Desk(commands.Cog, name="dechaff"):
    def __init__(self, bot: Bot, servers: Servers, config: ConfigWatcher, lookups: Lookups) -> None:
        self.bot = bot
        self.servers = servers
        self.config = config
        self.counts: Counter[str] = Counter()  # since the start: flag, delete, shed, ...
        self.downloader = Downloader([discord.Asset.BASE])
        self.pictures = Pictures(self.downloader.fetch, servers.config.ocr)
        self.painter = Painter()
        self.reports = ReportLimit()
        self.erasure_requests = ReportLimit()
        self.drafts = Drafts(servers.clock)
        self.lookups = lookups
        self.outage = Outage(servers)
        self.board = Board(servers, self.outage)
        self.enforcer = Enforcer(
            servers, self.outage, self.board, self.downloader.fetch, self.counts
        )
        self.backlog = Backlog(servers, self.outage, self.counts)
        self.intake = Intake(servers, self.outage, self.board, self.enforcer, self.counts)

    @classmethod
    async def open(cls, bot: Bot, config_path: Path | None, database: str | None = None) -> Self:
        config = await asyncio.to_thread(load_config, config_path)
        stamps = stamps_of(config)
        await asyncio.to_thread(reading.warm)
        await asyncio.to_thread(load_catalogues)
        base = await asyncio.to_thread(load_base, config.classifier)
        db = await Database.open(database or config.database)

        lookups = Lookups(_now)

        def chain(guild_id: int, channel_id: int) -> list[int]:
            guild = bot.get_guild(guild_id)
            return chain_of(lookups.known_place(guild, channel_id)) if guild else []

        servers = Servers(config, db, base, _now, chain)
        return cls(bot, servers, ConfigWatcher(servers, config_path, stamps), lookups)

    @classmethod
    def of(cls, client: discord.Client) -> Self:
        if desk := cast(commands.Bot, client).get_cog(cls.__cog_name__):
            return cast(Self, desk)
        raise DechaffError(phrase("I am stopping or restarting. Try again in a moment."))

    async def cog_unload(self) -> None:
        await self.pictures.close()
        await self.servers.tasks.drain(DRAIN_SECONDS)
        await self.painter.close()
        with suppress(StoreUnavailable):
            await upkeep.store_counts(self.servers)
        await self.downloader.close()
        await self.servers.db.close()
