"""Routes each button, picker and form to its handler, by the verb in its ID."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import discord
from discord.ext import commands

from dechaff.cogs.controls import PREFIX

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[None]])

_HANDLERS: dict[str, Callable[..., Awaitable[None]]] = {}


def pressed(verb: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        if _HANDLERS.setdefault(verb, handler) is not handler:
            raise ValueError(f"two handlers for {verb!r}")
        return handler

    return register


class Buttons(commands.Cog, name="dechaff.buttons"):
    @commands.Cog.listener()
    async def on_interaction(self, interaction: discord.Interaction) -> None:
        data: dict[str, Any] = dict(interaction.data or {})
        prefix, _, rest = data.get("custom_id", "").partition(":")
        verb, *arguments = rest.split(":")
        if prefix == PREFIX and verb in _HANDLERS:
            typed = [label["component"].get("value") or "" for label in data.get("components", ())]
            await _HANDLERS[verb](interaction, *arguments, *data.get("values", ()), *typed)
