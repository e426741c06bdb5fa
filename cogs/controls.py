"""Buttons and pickers that carry all they need in their IDs, and so outlive a restart."""

from collections.abc import Iterable
from typing import Any

import discord

PREFIX = "dechaff"


def control_id(verb: str, *arguments: object) -> str:
    return ":".join(map(str, (PREFIX, verb, *arguments)))


def button(
    label: str,
    verb: str,
    *arguments: object,
    style: discord.ButtonStyle = discord.ButtonStyle.secondary,
    row: int | None = None,
) -> discord.ui.Button[Any]:
    """Pressing it calls the handler that `@pressed(verb)` names, with the arguments as text."""
    return discord.ui.Button(
        label=label, custom_id=control_id(verb, *arguments), style=style, row=row
    )


def picker(
    placeholder: str, options: Iterable[tuple[str, str]], verb: str, *arguments: object
) -> discord.ui.Select[Any]:
    """Options are a label and a value. The handler gets the chosen value after the arguments."""
    choices = [discord.SelectOption(label=label[:100], value=value) for label, value in options][
        :25
    ]
    return discord.ui.Select(
        placeholder=placeholder, options=choices, custom_id=control_id(verb, *arguments)
    )


def view_of(*items: discord.ui.Item[Any]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()  # or discord.py would hold on to every one that is sent
    return view
