"""/dechaff set: see or change any setting, for the server, a category or a channel."""

from typing import Any

import discord
from discord import app_commands

from dechaff.cogs import setting_words as words
from dechaff.cogs import tuning
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.setting_guard import chain_at
from dechaff.cogs.setting_options import (
    any_setting,
    chosen_key,
    chosen_value,
    entry_options,
    possible_values,
)
from dechaff.cogs.setting_pickers import picker_for
from dechaff.config import parse_setting
from dechaff.service import settings


@app_commands.command(name="set", description="See or change a setting, or add to a list")
@app_commands.describe(
    setting="Type a word to search",
    value="Leave it out to see what it is now",
    channel="A channel or category; leave it out for the whole server",
)
@app_commands.autocomplete(setting=any_setting, value=possible_values)
@attended(Need.MODERATOR)
async def set_(
    caller: Caller,
    setting: str,
    value: str | None = None,
    channel: discord.abc.GuildChannel | None = None,
) -> None:
    key, scope = chosen_key(caller, setting), channel.id if channel else 0
    if value is None:
        await _show(caller, scope, key)
    else:
        await _change(caller, scope, key, chosen_value(caller, key, value))


@pressed("set")
@attended(Need.MODERATOR)
async def pick(caller: Caller, scope: str, short: str, text: str) -> None:
    key = tuning.whole_key(short)
    await _change(caller, int(scope), key, parse_setting(key, text))


async def _change(caller: Caller, scope: int, key: str, value: Any) -> None:
    if words.is_list(key) and value:  # "none" empties it
        value = sorted(settings.entries(caller.server, chain_at(caller, scope), key) | set(value))
    await tuning.propose(caller, scope, key, value)


async def _show(caller: Caller, scope: int, key: str) -> None:
    t, resolved = caller.t, caller.server.resolve(chain_at(caller, scope))
    lines = [t("For {place}:", place=words.place(t, scope)), words.in_force(t, resolved, key)]
    here = (scope, tuning.short_key(key))
    controls: list[discord.ui.Item[Any]] = []
    if chooser := picker_for(caller, resolved.settings, key, "set", *here):
        controls.append(chooser)
    elif words.is_list(key):
        lines.append(t("To add to it, run this again with `value`."))
    else:
        lines.append(t("To change it, run this again with `value`."))
    if words.is_list(key) and (held := entry_options(caller, scope, key)):
        controls.append(picker(t("Take one off"), held, "unset", *here))
    if key in caller.server.overrides.get(scope, {}):
        controls.append(button(t("Reset"), "unset", *here, ""))  # IDs must differ
    await caller.reply("\n".join(lines), view=view_of(*controls))
