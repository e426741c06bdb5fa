"""Each server's findings, on their way to being stored and then acted on."""

import logging
from collections import Counter
from functools import partial

import discord

from dechaff.cogs.board import Board
from dechaff.cogs.enforce import Enforcer
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import announce, server_language
from dechaff.service.changes import changing
from dechaff.service.filing import file_findings
from dechaff.service.screening import Finding
from dechaff.service.server import Server
from dechaff.service.servers import Servers

log = logging.getLogger(__name__)

MAX_WAITING = 20_000
_BATCH = 100


class Intake:
    def __init__(
        self,
        servers: Servers,
        outage: Outage,
        board: Board,
        enforcer: Enforcer,
        counts: Counter[str],
    ) -> None:
        self._servers = servers
        self._outage = outage
        self._board = board
        self._enforcer = enforcer
        self._counts = counts
        self.queues: dict[int, list[Finding]] = {}
        self.waiting = 0

    def submit(
        self,
        guild: discord.Guild,
        server: Server,
        finding: Finding,
        author: discord.Member | discord.User,
    ) -> None:
        self._counts[str(finding.verdict.action)] += 1
        if finding.trips_brake:
            self._servers.tasks.spawn(self._brake(guild, server))
        if self.waiting >= MAX_WAITING:
            self._counts["shed"] += 1
            return
        if isinstance(author, discord.Member):
            self._enforcer.timeouts.remember(author)
        if guild.id not in self.queues:
            self.queues[guild.id] = []
            self._servers.tasks.spawn(self._file(guild, server))
        self.queues[guild.id].append(finding)
        self.waiting += 1

    async def _file(self, guild: discord.Guild, server: Server) -> None:
        queue = self.queues[guild.id]
        try:
            while queue:
                batch, queue[:_BATCH] = queue[:_BATCH], []
                await self._file_batch(guild, server, batch)
                self.waiting -= len(batch)
        finally:
            del self.queues[guild.id]

    async def _file_batch(self, guild: discord.Guild, server: Server, batch: list[Finding]) -> None:
        try:
            store = partial(file_findings, self._servers, server, batch)
            work = await self._outage.outlast(guild, store)
        except Exception:  # one bad finding must not take the others along
            if len(batch) == 1:
                log.exception("Could not store message %d of server %d", batch[0].post.id, guild.id)
                return
            for finding in batch:
                await self._file_batch(guild, server, [finding])
        else:
            self._board.expect(guild, work.case_ids)
            self._enforcer.start(guild, work)

    async def _brake(self, guild: discord.Guild, server: Server) -> None:
        async def store() -> None:
            async with changing(self._servers, guild.id, None) as change:
                await change.brake()

        await self._outage.outlast(guild, store)
        log.warning("The brake put server %d in watch mode", guild.id)
        t = server_language(self._servers, guild)
        text = t(
            "**I have stopped deleting.** I was removing unrelated messages from several "
            "regulars, which "
            "usually means a bad lesson or too low a margin. Check `/dechaff review` and "
            "`/dechaff log`, "
            "then choose enforce again in `/dechaff setup`."
        )
        await announce(guild, server.rules().settings.log_channel, text)
