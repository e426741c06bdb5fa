"""The optional word to a member whose message was removed, with a way to appeal."""

import logging
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import discord

from dechaff.cogs.controls import button, view_of
from dechaff.cogs.inert import inert, inert_line
from dechaff.cogs.places import CALL_FAILED, NO_PINGS, Channel, can_speak, server_language
from dechaff.locales import Translate
from dechaff.service.servers import Servers
from dechaff.store.records import CaseMessage

log = logging.getLogger(__name__)

QUIET_SECONDS = 60  # between notices in one channel, or to one member
_DIRECT_IN_THAT_TIME = 5  # for a server: Discord takes a run of direct messages for spam


class Notices:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._sent: deque[tuple[float, str, int, int]] = deque(
            maxlen=5000
        )  # when, kind, server, to

    def _lately(self, kind: str, guild: discord.Guild) -> list[int]:
        now = self._servers.clock()
        while self._sent and now - self._sent[0][0] >= QUIET_SECONDS:
            self._sent.popleft()
        return [
            to
            for _, sent_kind, guild_id, to in self._sent
            if (sent_kind, guild_id) == (kind, guild.id)
        ]

    def _note(self, kind: str, guild: discord.Guild, to: int) -> None:
        self._sent.append((self._servers.clock(), kind, guild.id, to))

    async def tell(self, guild: discord.Guild, removed: Sequence[CaseMessage]) -> None:
        for message in {message.author_id: message for message in removed}.values():
            server = await self._servers.get(guild.id)
            how = server.rules_in(message.channel_id).settings.notice
            if how == "off" or message.author_id in self._lately("member", guild):
                continue
            self._note("member", guild, message.author_id)
            with suppress(*CALL_FAILED):  # closed direct messages, as a rule
                if how == "dm" and len(self._lately("direct", guild)) < _DIRECT_IN_THAT_TIME:
                    self._note("direct", guild, message.author_id)
                    await self._tell_directly(guild, message)
                    continue
            await self._tell_in_channel(guild, message)

    async def _tell_directly(self, guild: discord.Guild, message: CaseMessage) -> None:
        t = server_language(self._servers, guild)
        member = guild.get_member(message.author_id) or await guild.fetch_member(message.author_id)
        text = t(
            "Your message in {channel} of **{server}** was removed.",
            channel=f"<#{message.channel_id}>",
            server=inert_line(guild.name),
        )
        await member.send(
            f"{text}\n>>> {inert(message.text, 300) or '…'}",
            view=_appeal_view(t, guild),
            allowed_mentions=NO_PINGS,
        )

    async def _tell_in_channel(self, guild: discord.Guild, message: CaseMessage) -> None:
        channel = guild.get_channel_or_thread(message.channel_id)
        if (
            not isinstance(channel, Channel)
            or not can_speak(channel)
            or channel.id in self._lately("channel", guild)
        ):
            return
        self._note("channel", guild, channel.id)
        t = server_language(self._servers, guild)
        text = t(
            "A message from {author} was removed. If one of yours went by mistake, you can see it "
            "and appeal.",
            author=f"<@{message.author_id}>",
        )
        try:
            await channel.send(f"-# {text}", view=_appeal_view(t, guild), allowed_mentions=NO_PINGS)
        except CALL_FAILED as error:
            log.warning("Could not post a notice in server %d: %s", guild.id, error)


def _appeal_view(t: Translate, guild: discord.Guild) -> discord.ui.View:
    return view_of(button(t("Appeal"), "appeal", guild.id))
