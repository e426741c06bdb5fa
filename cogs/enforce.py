"""Makes Discord agree with the store: deletions, reposts and timeouts, then the card."""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

import discord

from dechaff.cogs.board import Board
from dechaff.cogs.failures import RETRYING, failure
from dechaff.cogs.notices import Notices
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import CALL_FAILED, Channel, find_place
from dechaff.cogs.removal import REMOVED_TITLE, Remover, rename
from dechaff.cogs.restoring import Restorer
from dechaff.cogs.timeouts import Timeouts
from dechaff.media.pictures import Fetch
from dechaff.service.servers import Servers
from dechaff.store import cases
from dechaff.store.records import CaseMessage, Penalty, Work


class Enforcer:
    def __init__(self, servers: Servers, outage: Outage, board: Board, fetch: Fetch) -> None:
        self._servers = servers
        self._outage = outage
        self._board = board
        self._remover = Remover(servers)
        self._restorer = Restorer(servers, outage, fetch)
        self._notices = Notices(servers)
        self.timeouts = Timeouts()
        self.under_way: dict[int, set[asyncio.Task[None]]] = {}  # by case

    def start(self, guild: discord.Guild, work: Work) -> None:
        """Carry out work that has just been stored."""
        if work.case_ids:
            self._track(work.case_ids, self._carry_out(guild, work))

    async def resume(self, guild: discord.Guild, case_id: int) -> None:
        """Carry out whatever the store has due in a case, after what is already under way."""
        while tasks := self.under_way.get(case_id):
            await asyncio.wait(tasks)
        await asyncio.shield(self._track({case_id}, self._resume(guild, case_id)))

    def _track(self, case_ids: set[int], work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def finished(task: asyncio.Task[None]) -> None:
            for case_id in case_ids:
                self.under_way[case_id].discard(task)
                if not self.under_way[case_id]:
                    del self.under_way[case_id]

        task = self._servers.tasks.spawn(work)
        task.add_done_callback(finished)
        for case_id in case_ids:
            self.under_way.setdefault(case_id, set()).add(task)
        return task

    async def _resume(self, guild: discord.Guild, case_id: int) -> None:
        async with self._servers.db.read() as db:
            work = await cases.due_work(db, guild.id, case_id)
        await self._carry_out(guild, work)

    async def _carry_out(self, guild: discord.Guild, work: Work) -> None:
        originals = [
            message for message in work.messages if message.present and not message.reposted
        ]
        await asyncio.gather(
            *(self._move(guild, message) for message in work.messages if not message.wanted),
            self._restore_in_order(guild, [message for message in work.messages if message.wanted]),
            *(self._time_out(guild, penalty) for penalty in work.penalties),
        )
        if work.messages or work.penalties:
            await self._outage.outlast(guild, partial(self._save, work))
        self._board.refresh(guild, work.case_ids)
        await self._notices.tell(guild, [message for message in originals if not message.present])

    async def _save(self, work: Work) -> None:
        async with self._servers.db.write() as db:
            await cases.save_outcomes(db, work)

    async def _restore_in_order(self, guild: discord.Guild, messages: list[CaseMessage]) -> None:
        for message in messages:
            await self._move(guild, message)
            if len(messages) > 1:  # so that a crash in a long run reposts none of it twice
                await self._outage.outlast(
                    guild, partial(self._save, Work({message.case_id}, [message]))
                )

    async def _move(self, guild: discord.Guild, message: CaseMessage) -> None:
        try:
            channel = await find_place(guild, message.channel_id)
        except CALL_FAILED as error:
            message.error = failure(error, "no_channel")
        else:
            if not isinstance(channel, Channel):
                message.error = "no_channel"
            else:
                message.error = await (self._put_back if message.wanted else self._remove)(
                    channel, message
                )
        message.due = message.error == RETRYING

    async def _remove(self, channel: Channel, message: CaseMessage) -> str:
        if message.live_ids:
            if message.attachments and not message.reposted:
                await self._restorer.keep_files(channel.guild, message)
            if failed := await self._remover.delete(channel, message.live_ids):
                return failed
            message.live_ids, message.present = [], False
        if message.title and (failed := await rename(channel, REMOVED_TITLE)):
            return failed
        message.present = False
        return ""

    async def _put_back(self, channel: Channel, message: CaseMessage) -> str:
        if not message.present and message.id > 0:
            if failed := await self._restorer.repost(channel, message):
                return failed
            message.present = True
        if (
            message.title
            and channel.name == REMOVED_TITLE
            and (failed := await rename(channel, message.title))
        ):
            return failed
        message.present = True
        return ""

    async def _time_out(self, guild: discord.Guild, penalty: Penalty) -> None:
        penalty.error = await self.timeouts.settle(guild, penalty)
        penalty.due = penalty.error == RETRYING
