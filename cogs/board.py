"""Posts each case's card in the log channel, and keeps it up to date."""

import asyncio
import logging
from collections.abc import Awaitable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import discord
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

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
from dechaff.store import cases, tables
from dechaff.store.records import CaseFile, Status
from dechaff.store.sql import slices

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
    crowded: set[int] = field(default_factory=set)  # cases that were filed in a rush
    summarised: set[int] = field(default_factory=set)  # those that the summary counts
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
        if len(rush.recent) > RUSH_CASES:
            rush.crowded.update(rush.recent)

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
                await self._round(guild, queue)
                if queue:
                    await asyncio.sleep(PAUSE_SECONDS)
        finally:
            del self.queues[guild.id]

    async def _round(self, guild: discord.Guild, queue: set[int]) -> None:
        server, rush = await self._servers.get(guild.id), self._rushes.get(guild.id, _Rush())

        def log_for(source_id: int) -> Channel | None:
            return log_channel(guild, server.rules_in(source_id).settings.log_channel)

        due = sorted(queue)
        if crowded := rush.crowded & queue:
            sources = await self._outage.read(guild, _without_cards, crowded)
            logs = {source: log_for(source) for source in set(sources.values())}
            shared = {case_id: to for case_id in sources if (to := logs[sources[case_id]])}
            rush.crowded -= crowded - shared.keys()
            queue.difference_update(shared)
            due = [case_id for case_id in due if case_id not in shared]
            if shared:
                await self._attempt(guild, shared, self._summarise(rush, shared))
        for case_id in due:
            if case_id in rush.crowded:  # a rush has begun during this round
                continue
            queue.discard(case_id)
            if file := await self._outage.read(guild, cases.open_file, guild.id, case_id):
                channel = log_for(file.case.channel_id)
                await self._attempt(guild, [case_id], self._show(guild, file, channel))

    async def _attempt(
        self, guild: discord.Guild, case_ids: Collection[int], call: Awaitable[Placed]
    ) -> None:
        """A card stays due if it may work later. The review queue has the case either way."""
        placed: Placed = {}
        try:
            placed = await call
        except CALL_FAILED as error:
            log.warning("Could not post a card in server %d: %s", guild.id, error)
            if is_passing(error):
                return
        except Exception:  # one bad card must not hold up the rest for ever
            log.exception("Could not make a card in server %d", guild.id)
        await self._outage.write(guild, _record, case_ids, placed, self.queues[guild.id])

    async def _show(self, guild: discord.Guild, file: CaseFile, channel: Channel | None) -> Placed:
        case = file.case
        if case.card_id and (home := log_channel(guild, case.card_channel_id)):
            with suppress(discord.NotFound):
                await home.get_partial_message(case.card_id).edit(
                    **_contents(self._servers, file, home)
                )
                return {}
        wanted = case.status == Status.OPEN or (
            not case.card_id and case.status != Status.OVERTURNED
        )
        if channel is None or not (file.messages and wanted):
            return {}
        # Discord drops a second message with one nonce, so a crash just here posts no twin.
        nonce = f"{case.id}.{hash((case.at, case.card_id or 0, case.appealed_by or 0)) % 10**10}"
        contents = _contents(self._servers, file, channel)
        posted = await channel.send(**contents, nonce=nonce)
        if posted.embeds and _gist(posted.embeds[0]) != _gist(contents["embed"]):  # that first one
            await posted.edit(**contents)
        return {"card_channel_id": channel.id, "card_id": posted.id}

    async def _summarise(self, rush: _Rush, due: dict[int, Channel]) -> Placed:
        channel = next(iter(due.values()))
        if (
            rush.summary
            and self._servers.clock() - rush.summary.created_at.timestamp() > _SUMMARY_SECONDS
        ):
            rush.crowded -= rush.summarised - rush.recent.keys()
            rush.summary, rush.summarised = None, set()
        if rush.summary and rush.summarised.issuperset(due):
            return {}
        rush.summarised.update(due)
        t = server_language(self._servers, channel.guild)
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
        return {}


async def _without_cards(db: AsyncConnection, case_ids: Iterable[int]) -> dict[int, int]:
    """Return the channel of each case that has no card, and no appeal that would earn it one."""
    column, found = tables.cases.c, {}
    query = select(column.id, column.channel_id)
    query = query.where(column.card_id.is_(None), column.appealed_by.is_(None))
    for some in slices(case_ids):
        rows = await db.execute(query.where(column.id.in_(some)))
        found.update({case_id: channel_id for case_id, channel_id in rows})
    return found


async def _record(
    db: AsyncConnection, case_ids: Collection[int], placed: Placed, queued: set[int]
) -> None:
    """A case that has changed since its card was drawn is queued again, and stays due."""
    if placed:
        await cases.change(db, case_ids, **placed)
    await cases.change(db, set(case_ids) - queued, card_due=False)


def _gist(embed: discord.Embed) -> list[str]:
    return [(text or "").strip() for text in (embed.title, *(one.value for one in embed.fields))]


def _contents(servers: Servers, file: CaseFile, channel: Channel) -> dict[str, Any]:
    guild = channel.guild
    t = server_language(servers, guild)
    hidden = any(
        has_outside_readers(channel, guild.get_channel_or_thread(source))
        for source in file.channel_ids
    )
    view = view_of(*card_buttons(t, file, hidden=hidden))
    return {"embed": card(t, file, hidden=hidden), "view": view, "allowed_mentions": NO_PINGS}
