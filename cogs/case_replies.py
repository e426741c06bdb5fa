"""What every button on a case shares: opening it, carrying it out, and the way back."""

from typing import Any

import discord

from dechaff.cogs.caller import Caller, Refusal
from dechaff.cogs.controls import button
from dechaff.locales import Translate
from dechaff.store import cases
from dechaff.store.records import CaseFile, Status


async def open_case(caller: Caller, case_id: int | str) -> CaseFile:
    """Return a case, if the caller may read every channel that it touches."""
    t = caller.t
    async with caller.servers.db.read() as db:
        file = await cases.open_file(db, caller.guild.id, int(case_id))
    if file is None or not file.messages:
        raise Refusal(t("The text has expired or been erased."))
    if await caller.readable(file.channel_ids) != file.channel_ids:
        raise Refusal(t("That case is from a channel that you cannot read."))
    return file


async def carried_out(caller: Caller, file: CaseFile) -> CaseFile:
    await caller.desk.enforcer.resume(caller.guild, file.case.id)
    return await open_case(caller, file.case.id)


def onward(t: Translate, position: str, label: str = "") -> list[discord.ui.Button[Any]]:
    """Return to the queue, if that is where the case was shown."""
    go = button(label or t("Next case"), "queue", position, style=discord.ButtonStyle.primary)
    return [go] if position else []


def back(t: Translate, position: str) -> list[discord.ui.Button[Any]]:
    """A case that is still open keeps its place in the queue."""
    return onward(t, position, t("Back"))


def dealt_with(t: Translate, file: CaseFile) -> str:
    if file.case.status == Status.OPEN:
        return t("That ruling no longer stands.")
    moderator = f"<@{file.case.resolved_by}>"
    return t("{moderator} has already dealt with this case.", moderator=moderator)
