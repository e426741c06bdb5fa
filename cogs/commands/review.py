"""/dechaff review: the open cases, one at a time."""

from discord import app_commands

from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.cards import card, card_buttons
from dechaff.cogs.controls import button, view_of
from dechaff.store import cases


@app_commands.command(description="Go through the open cases, the most informative first")
@attended(Need.MODERATOR)
async def review(caller: Caller) -> None:
    await _show(caller, 0)


@pressed("queue")
@attended(Need.MODERATOR)
async def turn_page(caller: Caller, position: str, _direction: str = "") -> None:
    await _show(caller, int(position))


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
