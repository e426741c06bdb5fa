"""Autocomplete. It can show what a server holds, so it checks authority like any command."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from typing import Any

import discord
from discord.app_commands import Choice

from dechaff.cogs import wording
from dechaff.cogs.caller import Caller, Need, Refusal, identify
from dechaff.core.errors import DechaffError
from dechaff.core.lesson import NORMAL
from dechaff.lesson_files import label_of

_SECONDS = 2.5  # Discord waits three, and an autocomplete cannot defer

Suggest = Callable[[Caller, str], Awaitable[Iterable[tuple[str, str]]]]
Autocomplete = Callable[[discord.Interaction, str], Coroutine[Any, Any, list[Choice[str]]]]


def suggesting(need: Need) -> Callable[[Suggest], Autocomplete]:
    """The function gets what has been typed so far, and returns labels with their values."""

    def decorate(suggest: Suggest) -> Autocomplete:
        async def complete(interaction: discord.Interaction, typed: str) -> list[Choice[str]]:
            with suppress(Refusal, DechaffError, TimeoutError):
                async with asyncio.timeout(_SECONDS):
                    caller = await identify(interaction)
                    caller.require(need)
                    found = list(await suggest(caller, typed))[:25]
                    return [Choice(name=label[:100], value=value) for label, value in found]
            return []

        return complete

    return decorate


def category_options(caller: Caller) -> list[tuple[str, str]]:
    names = dict.fromkeys([NORMAL, *caller.server.detector.model.categories])
    return [(wording.category(caller.t, name), name) for name in names]


def _like(caller: Caller, typed: str) -> list[tuple[str, str]]:
    wanted = typed.strip().lower()
    return [option for option in category_options(caller) if any(wanted in s for s in option)]


def chosen_category(caller: Caller, typed: str) -> str:
    """A category typed as it is shown, in the caller's language, is that category."""
    name = label_of(typed)
    return dict(category_options(caller)).get(name, name)


@suggesting(Need.MODERATOR)
async def known_categories(caller: Caller, typed: str) -> list[tuple[str, str]]:
    return _like(caller, typed)


@suggesting(Need.MODERATOR)
async def any_category(caller: Caller, typed: str) -> list[tuple[str, str]]:
    options = _like(caller, typed)
    with suppress(DechaffError):
        name = chosen_category(caller, typed)
        known = {value: label for label, value in category_options(caller)}
        label = known.get(name) or caller.t("New category: {name}", name=name)
        options = list(dict.fromkeys([*options, (label, name)]))
    return options
