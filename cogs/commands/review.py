"""/dechaff review: the open cases, one at a time, and one member out of a raid."""

from typing import Any

import discord
from discord import app_commands

from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.cards import card, card_buttons
from dechaff.cogs.case_replies import back, open_case
from dechaff.cogs.controls import button, control_id, view_of
from dechaff.service import referrals
from dechaff.store import cases


@app_commands.command(description="Go through the open cases, the most informative first")
@attended(Need.MODERATOR)
async def review(caller: Caller) -> None:
    await _show(caller, 0)


@pressed("queue")
@attended(Need.MODERATOR)
async def turn_page(caller: Caller, position: str, _direction: str = "") -> None:
    await _show(caller, int(position))


@pressed("members")
@attended(Need.MODERATOR)
async def choose_member(caller: Caller, case_id: str, position: str) -> None:
    t = caller.t
    await open_case(caller, case_id)
    chooser: discord.ui.UserSelect[Any] = discord.ui.UserSelect(
        custom_id=control_id("single_out", case_id, position)
    )
    await caller.reply(
        t("Whose messages should get a case of their own, to rule on apart from the rest?"),
        view=view_of(chooser, *back(t, position)),
    )


@pressed("single_out")
@attended(Need.MODERATOR)
async def single_out(caller: Caller, case_id: str, position: str, user_id: str) -> None:
    t, whole = caller.t, await open_case(caller, case_id)
    own_id = await referrals.single_out(caller.servers, whole.case, int(user_id))
    if own_id is None:
        raise Refusal(t("No message of theirs is in this case."))
    caller.desk.board.refresh(caller.guild, {whole.case.id, own_id})
    file = await open_case(caller, own_id)
    await caller.reply(
        embed=card(t, file, hidden=False), view=view_of(*card_buttons(t, file, position=position))
    )


async def _show(caller: Caller, position: int) -> None:
    t, guild_id = caller.t, caller.guild.id
    async with caller.servers.db.read() as db:
        channel_ids = await cases.queue_channels(db, guild_id)
    readable = await caller.readable(channel_ids)
    async with caller.servers.db.read() as db:
        case_id, total = await cases.queue(db, guild_id, readable, position)
        file = await cases.open_file(db, guild_id, case_id) if case_id else None
    if file is None:
        await caller.reply(t("Nothing is waiting for review."))
        return
    position %= total
    hidden = await caller.readable(file.channel_ids) != file.channel_ids
    buttons = [] if hidden else card_buttons(t, file, position=position)
    if total > 1:
        buttons += [
            button(t("Previous"), "queue", position - 1, "back", row=3),
            button(t("Skip"), "queue", position + 1, "on", row=3),
        ]
    await caller.reply(
        t("Open case {number} of {total}", number=position + 1, total=total),
        embed=card(t, file, hidden=hidden),
        view=view_of(*buttons),
    )
