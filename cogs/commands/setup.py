"""/dechaff setup: the four choices that get a server going, on one panel."""

from typing import Literal

import discord
from discord import app_commands

from dechaff.cogs import health, tuning
from dechaff.cogs import setting_words as words
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.setting_pickers import picker_for
from dechaff.config import parse_setting
from dechaff.locales import N_

_STEPS = {
    "log_channel": N_("A private channel, where I post a card for each suspect message."),
    "moderator_role": N_("Optional. Anyone with Manage Messages is a moderator already."),
    "mode": N_("Watch for a few days, and enforce once the cards look right."),
    "level": N_("You get a preview before this changes."),
}


@app_commands.command(description="Choose the log channel, moderator role, mode and level")
@app_commands.describe(
    log_channel="A private channel for the cards",
    moderator_role="A role whose members may review cases and teach",
    mode="watch only reports; enforce removes spam",
)
@attended(Need.MODERATOR)
async def setup(
    caller: Caller,
    log_channel: discord.TextChannel | None = None,
    moderator_role: discord.Role | None = None,
    mode: Literal["watch", "enforce"] | None = None,
) -> None:
    given = {
        "log_channel": log_channel and log_channel.id,
        "moderator_role": moderator_role and moderator_role.id,
        "mode": mode,
    }
    values = {key: value for key, value in given.items() if value}
    await _show(caller, await tuning.apply(caller, 0, values) if values else None)


@pressed("setup")
@attended(Need.MODERATOR)
async def pick(caller: Caller, key: str = "", text: str = "") -> None:
    if not key:
        await _show(caller)
    elif key == "level":
        await tuning.propose(caller, 0, key, text, back="setup")
    else:
        await _show(caller, await tuning.apply(caller, 0, {key: parse_setting(key, text)}))


async def _show(caller: Caller, applied: tuning.Applied | None = None) -> None:
    t, server = caller.t, caller.server
    settings = server.rules().settings
    embed = discord.Embed(title=t("Set up dechaff"), colour=discord.Colour.blurple())
    for number, (key, advice) in enumerate(_STEPS.items(), 1):
        embed.add_field(
            name=f"{number}. {words.name(t, key)}",
            value=f"**{words.shown(t, key, getattr(settings, key))}**\n{t(advice)}",
            inline=False,
        )
    if settings.log_channel:
        found = await health.checkup(caller.guild, server)
        lines = [f"⚠ {problem.text(t)}" for problem in found if not problem.harmless]
        embed.add_field(
            name=t("Still to mend") if lines else t("Ready"),
            value=words.fitted(lines, 1024) or t("I have every permission that I need."),
        )
    if not caller.has(Need.ADMIN):
        embed.set_footer(text=t("The moderator role and the mode need Manage Server."))
    pickers = [picker_for(caller, settings, key, "setup", key) for key in _STEPS]
    buttons = [button(t("Status"), "status", 0), *([applied.undo] if applied else [])]
    await caller.reply(
        applied.text if applied else None,
        embed=embed,
        view=view_of(*filter(None, pickers), *buttons),
    )
