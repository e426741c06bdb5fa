"""Posts each case's card in the log channel, and keeps it up to date."""

import asyncio
import logging
from collections.abc import Awaitable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import discord

from dechaff.cogs.access import has_outside_readers
from dechaff.cogs.cards import card, card_buttons
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import (
    CALL_FAILED,
    NO_PINGS,
    Channel,
    is_passing,
    log_channel,
    server_language,
)
from dechaff.service.servers import Servers
from dechaff.store import cases
from dechaff.store.records import CaseFile, Status

log = logging.getLogger(__name__)

GATHER_SECONDS = 0.5  # before a card goes up, so that an incident's first posts share it
PAUSE_SECONDS = 1.0  # between rounds, while cases keep growing
# More cases than this, that fast, would bury the log and outrun Discord: they share one summary.
RUSH_CASES, RUSH_SECONDS = 12, 10
_SUMMARY_SECONDS = 300

Placed = dict[str, int]  # the columns that say where a new card is


@dataclass
class _Rush:
    recent: dict[int, float] = field(default_factory=dict)  # case -> when it was last filed in
    summarised: set[int] = field(default_factory=set)
    summary: discord.Message | None = None


class Board:
    def __init__(self, servers: Servers, outage: Outage) -> None:
        self._servers = servers
        self._outage = outage
        self.queues: dict[int, set[int]] = {}
        self._rushes: dict[int, _Rush] = {}

    def expect(self, guild: discord.Guild, case_ids: Iterable[int]) -> None:
        """Note cases as they are filed, which is how a rush is known before its cards are due."""
        rush, now = self._rushes.setdefault(guild.id, _Rush()), self._servers.clock()
        rush.recent = {
            case_id: at for case_id, at in rush.recent.items() if now - at < RUSH_SECONDS
        }
        rush.recent |= dict.fromkeys(case_ids, now)

    def forget_rushes(self) -> None:
        now = self._servers.clock()
        self._rushes = {
            guild_id: rush
            for guild_id, rush in self._rushes.items()
            if now - max(rush.recent.values(), default=0) < _SUMMARY_SECONDS
        }

    def refresh(self, guild: discord.Guild, case_ids: Iterable[int]) -> None:
        if guild.id not in self.queues:
            self.queues[guild.id] = set()
            self._servers.tasks.spawn(self._work(guild))
        self.queues[guild.id].update(case_ids)

    async def _work(self, guild: discord.Guild) -> None:
        queue = self.queues[guild.id]
        try:
            await asyncio.sleep(GATHER_SECONDS)
            while queue:
                due = sorted(queue)
                queue.clear()
                await self._round(guild, due)
                if queue:
                    await asyncio.sleep(PAUSE_SECONDS)
        finally:
            del self.queues[guild.id]

    async def _round(self, guild: discord.Guild, case_ids: list[int]) -> None:
        server, rush = await self._servers.get(guild.id), self._rushes.get(guild.id, _Rush())
        summarised: dict[int, Channel] = {}
        for case_id in case_ids:
            async with self._servers.db.read() as db:
                file = await cases.open_file(db, guild.id, case_id)
            if file is None:
                continue
            channel = log_channel(guild, server.rules_in(file.case.channel_id).settings.log_channel)
            in_rush = case_id in rush.summarised or (
                len(rush.recent) > RUSH_CASES and case_id in rush.recent
            )
            if channel and in_rush and not (file.case.card_id or file.case.appealed_by):
                summarised[case_id] = channel
            elif (
                placed := await self._attempt(guild, self._show(guild, file, channel))
            ) is not None:
                await self._outage.outlast(guild, partial(self._done, [case_id], placed))
        if summarised:
            await self._attempt(guild, self._summarise(rush, summarised))

    async def _attempt(self, guild: discord.Guild, call: Awaitable[Placed]) -> Placed | None:
        """Return None if the card should stay due. The review queue has the case either way."""
        try:
            return await call
        except CALL_FAILED as error:
            log.warning("Could not post a card in server %d: %s", guild.id, error)
            return None if is_passing(error) else {}

    async def _done(self, case_ids: Collection[int], placed: Placed) -> None:
        async with self._servers.db.write() as db:
            await cases.change(db, case_ids, card_due=False, **placed)

    async def _show(self, guild: discord.Guild, file: CaseFile, channel: Channel | None) -> Placed:
        case = file.case
        if case.card_id and (home := log_channel(guild, case.card_channel_id)):
            with suppress(discord.NotFound):
                await home.get_partial_message(case.card_id).edit(**_contents(file, home))
                return {}
        wanted = case.status == Status.OPEN or (
            not case.card_id and case.status != Status.OVERTURNED
        )
        if channel is None or not (file.messages and wanted):
            return {}
        # Discord drops a second message with one nonce, so a crash just here posts no twin.
        nonce = f"{case.id}.{hash((case.at, case.card_id or 0, case.appealed_by or 0)) % 10**10}"
        posted = await channel.send(**_contents(file, channel), nonce=nonce)
        return {"card_channel_id": channel.id, "card_id": posted.id}

    async def _summarise(self, rush: _Rush, due: dict[int, Channel]) -> Placed:
        channel = next(iter(due.values()))
        if (
            rush.summary
            and self._servers.clock() - rush.summary.created_at.timestamp() > _SUMMARY_SECONDS
        ):
            rush.summary, rush.summarised = None, set()
        rush.summarised.update(due)
        t = server_language(channel.guild)
        embed = discord.Embed(
            title=t("A rush of cases"),
            description=t(
                "{count} cases came too fast for a card each. Every one was handled as usual, and "
                "waits in the review queue.",
                count=len(rush.summarised),
            ),
        )
        view = view_of(button(t("Review"), "queue", 0))
        summary, rush.summary = rush.summary, None  # if it has been deleted, the next is new
        send = summary.edit if summary else channel.send
        rush.summary = await send(embed=embed, view=view, allowed_mentions=NO_PINGS)
        await self._outage.outlast(channel.guild, partial(self._done, due, {}))
        return {}


def _contents(file: CaseFile, channel: Channel) -> dict[str, Any]:
    guild = channel.guild
    t = server_language(guild)
    hidden = any(
        has_outside_readers(channel, guild.get_channel_or_thread(source))
        for source in file.channel_ids
    )
    view = view_of(*card_buttons(t, file, hidden=hidden))
    return {"embed": card(t, file, hidden=hidden), "view": view, "allowed_mentions": NO_PINGS}
