"""Runs the service's upkeep on a timetable, and takes up work that was left unfinished."""

import logging
from collections.abc import Awaitable, Callable

import discord
from discord.ext import commands, tasks

from dechaff.cogs.desk import Desk
from dechaff.service import upkeep
from dechaff.store import cases, guilds
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

TICK_SECONDS = 2


class Chores(commands.Cog, name="dechaff.chores"):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._resuming: set[int] = set()
        self._last_run: dict[int, float] = {}

    async def cog_load(self) -> None:
        self._tick.start()

    async def cog_unload(self) -> None:
        self._tick.cancel()

    @tasks.loop(seconds=TICK_SECONDS)
    async def _tick(self) -> None:
        await self.run_due()

    @commands.Cog.listener("on_ready")
    async def run_due(self) -> None:
        if not self.desk.bot.is_ready():
            return
        servers = self.desk.servers
        timetable: list[tuple[int, Callable[[], Awaitable[object]]]] = [
            (0, self.desk.config.check),
            (0, lambda: upkeep.follow_revisions(servers)),
            (0, lambda: upkeep.review_budgets(servers)),
            (30, self._tidy),
            (3600, lambda: upkeep.expire(servers)),
            (3600, lambda: upkeep.track_departures(servers, self._is_member)),
            (10, self._resume_unfinished),
        ]
        for index, (every, chore) in enumerate(timetable):
            if servers.clock() - self._last_run.get(index, 0) >= every:
                self._last_run[index] = servers.clock()
                try:
                    await chore()
                except StoreUnavailable as error:
                    self.desk.outage.began(error)
                except Exception:  # the loop must outlive any one chore
                    log.exception("A chore failed")

    async def _tidy(self) -> None:
        self.desk.board.forget_rushes()
        self.desk.drafts.expire()
        upkeep.drop_idle(self.desk.servers)
        await upkeep.store_counts(self.desk.servers)

    async def _resume_unfinished(self) -> None:
        desk = self.desk
        if desk.outage.ongoing:
            async with desk.servers.db.write():
                pass  # with nothing waiting to be stored, only this would notice the recovery
            if not desk.intake.waiting and not desk.enforcer.under_way:
                desk.outage.ended()
        async with desk.servers.db.read() as db:
            unfinished = await cases.unfinished(db)
        by_guild: dict[int, list[int]] = {}
        for guild_id, case_id in unfinished:
            if case_id not in desk.enforcer.under_way:
                by_guild.setdefault(guild_id, []).append(case_id)
        busy = self._resuming | desk.intake.queues.keys() | desk.board.queues.keys()
        for guild_id, case_ids in by_guild.items():
            guild = desk.bot.get_guild(guild_id)
            if guild and not guild.unavailable and guild_id not in busy:
                self._resuming.add(guild_id)
                desk.servers.tasks.spawn(self._resume(guild, case_ids))

    async def _resume(self, guild: discord.Guild, case_ids: list[int]) -> None:
        try:
            for case_id in case_ids:
                await self.desk.enforcer.resume(guild, case_id)
        finally:
            self._resuming.discard(guild.id)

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
        async with self.desk.servers.db.write() as db:
            await guilds.put(db, guild.id, left_at=None)
