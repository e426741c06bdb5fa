"""/dechaff forget: one lesson or fingerprint."""

import re
from typing import Any

import discord
from discord import app_commands

from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.lesson_replies import (
    confirm,
    effects,
    entries_at,
    option_label,
    quoted,
    readable_sources,
    title,
)
from dechaff.cogs.suggestions import suggesting
from dechaff.core.lesson import text_key
from dechaff.service import teaching
from dechaff.store import catalogue
from dechaff.store.catalogue import Search

_PICKED = re.compile(r"key:([0-9a-f]{32})")


@suggesting(Need.MODERATOR)
async def _suggest(caller: Caller, typed: str) -> list[tuple[str, str]]:
    readable = await readable_sources(caller, cached_only=True)
    async with caller.servers.db.read() as db:
        found = await catalogue.find(db, caller.guild.id, readable, Search(typed), 25)
    return [(option_label(caller.t, entry), f"key:{entry.key}") for entry in found]


@app_commands.command(description="Forget a lesson or a fingerprint")
@app_commands.describe(text="Type a few words and pick it, or give its exact text")
@app_commands.autocomplete(text=_suggest)
@attended(Need.MODERATOR)
async def forget(caller: Caller, text: str) -> None:
    picked = _PICKED.fullmatch(text)
    await forget_key(caller, picked[1] if picked else text_key(text))


async def forget_key(caller: Caller, key: str, *more: discord.ui.Item[Any]) -> None:
    t, found = caller.t, await entries_at(caller, key)
    if not found:
        raise Refusal(
            t("I have no such lesson. Pick one from the list, or see `/dechaff lessons`.")
        )
    taught = await teaching.forget(caller.servers, caller.guild.id, caller.member.id, [key])
    lines = [quoted(title(t, found[0])), *effects(t, taught.edits, len(taught.fingerprints))]
    await confirm(caller, taught, lines, *more)
