"""/dechaff unset: let the wider scope or the config file decide again, or shorten a list."""

import discord
from discord import app_commands

from dechaff.cogs import setting_words as words
from dechaff.cogs import tuning, wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.setting_guard import chain_at
from dechaff.cogs.setting_options import changed_settings, chosen_key, chosen_value, listed_entries
from dechaff.service import settings


@app_commands.command(description="Reset a setting, or take an entry off a list")
@app_commands.describe(
    setting="Type a word to search",
    channel="A channel or category; leave it out for the whole server",
    entry="For a list: the entry to take off",
)
@app_commands.autocomplete(setting=changed_settings, entry=listed_entries)
@attended(Need.MODERATOR)
async def unset(
    caller: Caller,
    setting: str,
    channel: discord.abc.GuildChannel | None = None,
    entry: str | None = None,
) -> None:
    await _unset(caller, channel.id if channel else 0, chosen_key(caller, setting), entry)


@pressed("unset")
@attended(Need.MODERATOR)
async def press(caller: Caller, scope: str, short: str, *picked: str) -> None:
    await _unset(caller, int(scope), tuning.whole_key(short), "".join(picked))


async def _unset(caller: Caller, scope: int, key: str, entry: str | None) -> None:
    t, server, chain = caller.t, caller.server, chain_at(caller, scope)
    if entry and words.is_list(key):
        held = settings.entries(server, chain, key)
        kept = held - set(chosen_value(caller, key, entry) or ())
        if kept == held:
            raise Refusal(t("That is not on the list, or only in a list file of the config."))
        await tuning.propose(caller, scope, key, sorted(kept))
    elif key in server.overrides.get(scope, {}):
        await tuning.propose(caller, scope, key, None)
    else:
        lines = [
            t("Nobody has set that from Discord for {place}.", place=words.place(t, scope)),
            words.in_force(t, server.resolve(chain), key),
        ]
        if others := [words.place(t, at) for at, given in server.overrides.items() if key in given]:
            lines.append(t("It is set for: {names}", names=wording.listed(others, 8)))
        raise Refusal("\n".join(lines))
