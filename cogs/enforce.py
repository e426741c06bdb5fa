"""Makes Discord agree with the store: deletions, reposts and timeouts, then the card."""

import asyncio
import logging
from collections import Counter
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any

import discord

from dechaff.cogs.board import Board
from dechaff.cogs.failures import RETRYING, failure
from dechaff.cogs.lookups import Lookups
from dechaff.cogs.notices import Notices
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import CALL_FAILED, Channel
from dechaff.cogs.removal import Remover
from dechaff.cogs.restoring import Restorer
from dechaff.cogs.timeouts import Timeouts
from dechaff.cogs.titles import REMOVED_TITLE, Titles
from dechaff.media.pictures import Fetch
from dechaff.service.servers import Servers
from dechaff.store import outcomes
from dechaff.store.records import CaseMessage, Work

log = logging.getLogger(__name__)

MAX_IN_HAND = 20_000  # messages; the rest stay due in the store, and are taken up from there
PATIENCE_SECONDS = 8  # of a moderator who has pressed a button


class Enforcer:
    def __init__(
        self, servers: Servers, outage: Outage, board: Board, fetch: Fetch, counts: Counter[str]
    ) -> None:
        self._servers = servers
        self._outage = outage
        self._board = board
        self._counts = counts
        self._remover = Remover(servers)
        self._restorer = Restorer(servers, outage, fetch)
        self._notices = Notices(servers)
        self._in_hand: set[tuple[int, int]] = set()  # by case and message
        self.titles = Titles(servers.clock)
        self.timeouts = Timeouts(servers, outage, board, counts)
        self.under_way: dict[int, set[asyncio.Task[None]]] = {}  # by case

    def start(self, guild: discord.Guild, work: Work) -> None:
        """Carry out work that has just been stored."""
        if work.case_ids:
            self._track(work.case_ids, self._carry_out(guild, work))
            self.timeouts.order(guild, work.penalties)

    def take_up(self, guild: discord.Guild, case_id: int) -> asyncio.Task[None]:
        """Carry out whatever the store has due in a case, after what is already under way."""
        earlier = set(self.under_way.get(case_id, ()))
        return self._track({case_id}, self._take_up(guild, case_id, earlier))

    async def resume(self, guild: discord.Guild, case_id: int) -> None:
        """Take a case up, and wait for the outcome unless rate limits make that a long wait."""
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await asyncio.wait([self.take_up(guild, case_id)])
                await self.timeouts.settled(case_id)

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

    async def _take_up(
        self, guild: discord.Guild, case_id: int, earlier: set[asyncio.Task[None]]
    ) -> None:
        if earlier:
            await asyncio.wait(earlier)
        work = await self._outage.read(guild, outcomes.due_work, guild.id, case_id)
        self.timeouts.order(guild, work.penalties, first=True)
        await self._carry_out(guild, work)

    async def _carry_out(self, guild: discord.Guild, work: Work) -> None:
        offered = {(message.case_id, message.id): message for message in work.messages}
        has_room = len(self._in_hand) < MAX_IN_HAND
        ours = {key: offered[key] for key in offered if has_room and key not in self._in_hand}
        originals = [one for one in ours.values() if one.present and not one.reposted]
        returning: dict[int, list[CaseMessage]] = {}
        for message in ours.values():
            if message.wanted:
                returning.setdefault(message.channel_id, []).append(message)
        self._in_hand.update(ours)
        try:
            await asyncio.gather(
                self._remove_together(guild, [one for one in ours.values() if not one.wanted]),
                *(self._restore_in_order(guild, messages) for messages in returning.values()),
            )
        finally:
            self._in_hand.difference_update(ours)
        self._board.refresh(guild, work.case_ids)
        await self._notices.tell(guild, [message for message in originals if not message.present])

    async def _remove_together(self, guild: discord.Guild, messages: list[CaseMessage]) -> None:
        if messages:
            lookups = Lookups(self._servers.clock)  # a raid in a hidden thread: one 403, not 1,000
            await asyncio.gather(*(self._move(guild, message, lookups) for message in messages))
            await self._save(guild, messages)

    async def _restore_in_order(
        self, guild: discord.Guild, messages: Iterable[CaseMessage]
    ) -> None:
        lookups = Lookups(self._servers.clock)
        for message in messages:
            await self._move(guild, message, lookups)
            await self._save(guild, [message])  # so that a crash reposts none of it twice

    async def _save(self, guild: discord.Guild, messages: list[CaseMessage]) -> None:
        done = Work({message.case_id for message in messages}, messages)
        others = await self._outage.write(guild, outcomes.save_outcomes, done)
        self._board.refresh(guild, done.case_ids | others)

    async def _move(self, guild: discord.Guild, message: CaseMessage, lookups: Lookups) -> None:
        step = self._put_back if message.wanted else self._remove
        try:
            place = await lookups.place(guild, message.channel_id)
            message.error = (
                await step(place, message) if isinstance(place, Channel) else "no_channel"
            )
        except CALL_FAILED as error:
            message.error = failure(error, "no_channel")
        except Exception:  # what was done to the others must still be recorded
            log.exception("Could not act on a message of case %d", message.case_id)
            message.error = "refused"
        message.due = message.error == RETRYING
        self._counts[
            "failed" if message.error else "restored" if message.wanted else "removed"
        ] += 1

    async def _remove(self, channel: Channel, message: CaseMessage) -> str:
        if message.live_ids:
            if message.attachments and not message.reposted:
                await self._restorer.keep_files(channel.guild, message)
            if failed := await self._remover.delete(channel, message.live_ids):
                return failed
            message.live_ids, message.present = [], False
        if message.title and (failed := await self.titles.rename(channel, REMOVED_TITLE)):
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
            and (failed := await self.titles.rename(channel, message.title))
        ):
            return failed
        message.present = True
        return ""
