"""Runs the service's upkeep on a timetable, and takes up work that was left unfinished."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable

import discord
from discord.ext import commands, tasks

from dechaff.cogs.desk import Desk
from dechaff.cogs.greeting import greet, greet_missed
from dechaff.core.settings import DAY
from dechaff.service import upkeep
from dechaff.store import guilds, outcomes
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

TICK_SECONDS = 2
_CASES_A_ROUND = 200  # of each server

Chore = Callable[[], Awaitable[object]]


class Chores(commands.Cog, name="dechaff.chores"):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._shed = 0  # as last logged
        self._last_run: dict[int, float] = {}

    async def cog_load(self) -> None:
        self._tick.start()

    async def cog_unload(self) -> None:
        self._tick.cancel()
        if task := self._tick.get_task():
            await asyncio.wait([task])  # it may be in a transaction

    @tasks.loop(seconds=TICK_SECONDS)
    async def _tick(self) -> None:
        await self.run_due()

    @commands.Cog.listener("on_ready")
    async def run_due(self) -> None:
        if not self.desk.bot.is_ready():
            return
        servers = self.desk.servers
        timetable: list[tuple[int, Chore]] = [
            (0, self.desk.config.check),
            (DAY, self._preload),
            (0, lambda: upkeep.follow_revisions(servers)),
            (0, lambda: upkeep.review_budgets(servers)),
            (30, self._tidy),
            (30, lambda: upkeep.store_counts(servers)),
            (3600, lambda: upkeep.expire(servers)),
            (3600, lambda: upkeep.track_departures(servers, self._is_member)),
            (600, self._greet_missed),
            (10, self._take_up_unfinished),
        ]
        stored = True
        for index, (every, chore) in enumerate(timetable):
            if servers.clock() - self._last_run.get(index, 0) >= every:
                self._last_run[index] = servers.clock()
                if not await self._attempt(chore):
                    self._last_run[index], stored = 0, False
        if stored:
            await self._attempt(self.desk.outage.check_recovery)

    async def _attempt(self, chore: Chore) -> bool:
        """Return False if the database was unavailable."""
        try:
            await chore()
        except StoreUnavailable as error:
            self.desk.outage.began(error)
            return False
        except Exception:  # the loop must outlive any one chore
            log.exception("A chore failed")
        return True

    async def _preload(self) -> None:
        servers = self.desk.servers
        servers.tasks.spawn(upkeep.preload(servers, [guild.id for guild in self.desk.bot.guilds]))

    async def _greet_missed(self) -> None:
        servers = self.desk.servers
        servers.tasks.spawn(greet_missed(servers, list(self.desk.bot.guilds)))

    async def _tidy(self) -> None:
        self.desk.board.forget_rushes()
        await upkeep.drop_idle(self.desk.servers)
        if (shed := self.desk.counts["shed"]) > self._shed:
            log.warning("Overloaded: dropped %d messages without acting", shed - self._shed)
            self._shed = shed

    async def _take_up_unfinished(self) -> None:
        desk = self.desk
        async with desk.servers.db.read() as db:
            unfinished = await outcomes.unfinished(db)
        taken: Counter[int] = Counter()
        for guild_id, case_id in unfinished:
            guild = desk.bot.get_guild(guild_id)
            if guild is None or guild.unavailable or taken[guild_id] >= _CASES_A_ROUND:
                continue
            awaits_card = case_id in desk.board.queues.get(guild_id, ())
            if not (awaits_card or case_id in desk.enforcer.under_way):
                taken[guild_id] += 1
                desk.enforcer.take_up(guild, case_id)

    def _is_member(self, guild_id: int) -> bool | None:
        """A server in an outage is still listed. Another process's shard is not ours to judge."""
        bot = self.desk.bot
        if bot.get_guild(guild_id):
            return True
        shard_id = (guild_id >> 22) % (bot.shard_count or 1)
        if isinstance(bot, discord.AutoShardedClient):
            shard = bot.get_shard(shard_id)
            return None if shard is None or shard.is_closed() else False
        return False if shard_id == (bot.shard_id or 0) else None

    @commands.Cog.listener()
    async def on_guild_join(self, guild: discord.Guild) -> None:
        # Tracked, so that unloading waits for it.
        self.desk.servers.tasks.spawn(self._arrive(guild))

    async def _arrive(self, guild: discord.Guild) -> None:
        await self.desk.outage.write(guild, lambda db: guilds.put(db, guild.id, left_at=None))
        await greet(self.desk.servers, guild)
