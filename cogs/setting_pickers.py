"""A picker for one setting, so that nobody pastes an ID."""

from typing import Any

import discord

from dechaff.cogs import setting_words as words
from dechaff.cogs.caller import Caller
from dechaff.cogs.controls import control_id, picker
from dechaff.core.settings import Moderation
from dechaff.service.settings import value_of

_TEXT_CHANNELS = [discord.ChannelType.text, discord.ChannelType.news]


def picker_for(
    caller: Caller, settings: Moderation, key: str, verb: str, *arguments: object
) -> discord.ui.Item[Any] | None:
    """Show the value in force as chosen. A list's picker adds one entry; numbers have none."""
    t, guild, value = caller.t, caller.guild, value_of(settings, key)
    label, custom_id = words.name(t, key), control_id(verb, *arguments)
    chosen = 0
    if words.is_list(key):
        label = t("Add one")
    elif words.points_to(key):
        chosen = value or 0
    if words.points_to(key) == "role":
        role = guild.get_role(chosen)
        return discord.ui.RoleSelect(
            custom_id=custom_id, placeholder=label, default_values=[role] if role else []
        )
    if words.points_to(key) == "channel":
        channel = guild.get_channel(chosen)
        return discord.ui.ChannelSelect(
            custom_id=custom_id,
            placeholder=label,
            channel_types=[] if words.is_list(key) else _TEXT_CHANNELS,
            default_values=[channel] if isinstance(channel, discord.TextChannel) else [],
        )
    if not (options := words.choices(t, key)):
        return None
    select = picker(label, options, verb, *arguments)
    # Under the brake no mode is shown as chosen, so that picking either one releases it.
    for option in () if key == "mode" and caller.server.braked else select.options:
        option.default = option.value == str(value).lower()
    return select
