"""Whoever ran a command or pressed a button: their authority, their language, their reply."""

import asyncio
import functools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Concatenate, ParamSpec

import discord

from dechaff.cogs import access
from dechaff.cogs.desk import Desk
from dechaff.cogs.inert import inert
from dechaff.cogs.places import CALL_FAILED, NO_PINGS
from dechaff.core.errors import DechaffError
from dechaff.locales import Translate, translator
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

P = ParamSpec("P")


class Need(Enum):
    ANYONE = auto()
    MODERATOR = auto()
    ADMIN = auto()  # Manage Server


class Refusal(Exception):
    """Ends a handler with a private message, already in the caller's language."""


@dataclass(frozen=True)
class Caller:
    interaction: discord.Interaction
    desk: Desk
    member: discord.Member
    server: Server
    t: Translate

    @property
    def guild(self) -> discord.Guild:
        return self.member.guild

    @property
    def servers(self) -> Servers:
        return self.desk.servers

    def has(self, need: Need) -> bool:
        if need == Need.ADMIN:
            return self.member.guild_permissions.manage_guild
        return need == Need.ANYONE or access.is_moderator(self.member, self.server.rules().settings)

    def require(self, need: Need) -> None:
        t = self.t
        if not self.has(need):
            raise Refusal(
                t("That needs the Manage Server permission.")
                if need == Need.ADMIN
                else t("That is for moderators: it needs Manage Messages or the moderator role.")
            )

    async def readable(self, channel_ids: Iterable[int]) -> set[int]:
        here = self.interaction.channel_id
        return await access.readable(self.desk.lookups, self.member, channel_ids, here)

    async def reply(
        self,
        content: str | None = None,
        *,
        embed: discord.Embed | None = None,
        view: discord.ui.View | None = None,
        files: Sequence[discord.File] = (),
    ) -> None:
        """Answer privately. A control on a private reply replaces that reply."""
        await self.interaction.edit_original_response(
            content=content,
            embed=embed,
            view=view,
            attachments=files,
            allowed_mentions=NO_PINGS,
        )


def attended(
    need: Need,
) -> Callable[
    [Callable[Concatenate[Caller, P], Awaitable[None]]],
    Callable[Concatenate[discord.Interaction, P], Coroutine[Any, Any, None]],
]:
    """Make a callback that defers, checks authority, and turns every error into an answer.

    Servers can override a command's default permissions, and buttons have none, so all come here.
    """

    def decorate(
        handler: Callable[Concatenate[Caller, P], Awaitable[None]],
    ) -> Callable[Concatenate[discord.Interaction, P], Coroutine[Any, Any, None]]:
        @functools.wraps(handler)
        async def callback(
            interaction: discord.Interaction, /, *args: P.args, **kwargs: P.kwargs
        ) -> None:
            async with answering_errors(interaction):
                in_place = interaction.message is not None and interaction.message.flags.ephemeral
                await interaction.response.defer(ephemeral=True, thinking=not in_place)
                caller = await identify(interaction)
                caller.require(need)
                await handler(caller, *args, **kwargs)

        return callback

    return decorate


async def identify(interaction: discord.Interaction) -> Caller:
    t, desk = translator(interaction.locale.value), Desk.of(interaction.client)
    if not isinstance(interaction.user, discord.Member) or not interaction.client.get_guild(
        interaction.user.guild.id
    ):
        raise Refusal(t("That works only in a server that I am in."))
    return Caller(
        interaction, desk, interaction.user, await desk.servers.get(interaction.user.guild.id), t
    )


@asynccontextmanager
async def answering_errors(interaction: discord.Interaction) -> AsyncIterator[None]:
    t = translator(interaction.locale.value)
    desk = None
    with suppress(DechaffError):  # it is unloading, as the handler will find
        desk = Desk.of(interaction.client)
    if desk and (task := asyncio.current_task()):
        desk.servers.tasks.adopt(task)  # so that unloading closes no database under it
    try:
        yield
    except Refusal as refusal:
        await whisper(interaction, str(refusal))
    except StoreUnavailable as error:
        if desk:
            desk.outage.began(error)
        await whisper(interaction, t("My database is unavailable. Try again in a moment."))
    except DechaffError as error:
        reason = inert(t.reason(error), 1800)
        await whisper(interaction, t("That did not work: {reason}", reason=reason))
    except Exception:
        log.exception("An interaction failed in server %s", interaction.guild_id)
        await whisper(interaction, t("Something went wrong. The bot's log has the details."))


async def whisper(interaction: discord.Interaction, text: str) -> None:
    """Say something privately, leaving any panel as it is."""
    send = (
        interaction.followup.send
        if interaction.response.is_done()
        else interaction.response.send_message
    )
    with suppress(*CALL_FAILED):  # the interaction has expired
        await send(text, ephemeral=True, allowed_mentions=NO_PINGS)
