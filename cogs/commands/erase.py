"""/dechaff erase: an admin erases what is held about someone, here or gone."""

import asyncio
import logging
import re
from itertools import islice

import discord
from discord import app_commands

from dechaff.cogs import holdings
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.suggestions import suggesting
from dechaff.service import privacy
from dechaff.store import personal
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

_USER_ID = re.compile(r"(?:<@!?)?([0-9]{15,19})>?")
_LISTED = 25
_PATIENCE_SECONDS = 30


@suggesting(Need.ADMIN)
async def _known_authors(caller: Caller, typed: str) -> list[tuple[str, str]]:
    async with caller.servers.db.read() as db:
        names = await personal.authors(db, caller.guild.id, typed.strip(), _LISTED)
    return [(f"{name} ({user_id})", str(user_id)) for user_id, name in names.items()]


@app_commands.command(description="Erase what I hold about someone, or see who has asked for that")
@app_commands.describe(
    member="Someone in this server", former_member="Someone who has left: their name or their ID"
)
@app_commands.autocomplete(former_member=_known_authors)
@attended(Need.ADMIN)
async def erase(
    caller: Caller, member: discord.User | None = None, former_member: str | None = None
) -> None:
    t = caller.t
    if member and former_member:
        raise Refusal(t("Choose one person at a time."))
    if member:
        await _preview(caller, member.id)
    elif former_member is None:
        await _list_requests(caller)
    elif (found := _USER_ID.fullmatch(former_member.strip())) and int(found[1]) < 2**63:
        await _preview(caller, int(found[1]))
    else:
        raise Refusal(t("Pick a name from the list, or give their user ID."))


async def _list_requests(caller: Caller) -> None:
    t = caller.t
    async with caller.servers.db.read() as db:
        waiting = await personal.requests(db, caller.guild.id)
    if not waiting:
        await caller.reply(t("Nobody has asked for erasure."))
        return
    numbered = list(enumerate(islice(waiting, _LISTED), 1))
    lines = [f"{n}. <@{user_id}> <t:{int(waiting[user_id])}:R>" for n, user_id in numbered]
    options = [(t("Request {number}", number=n), str(user_id)) for n, user_id in numbered]
    await caller.reply(
        "\n".join([t("Requests for erasure: {count:,}", count=len(waiting)), *lines]),
        view=view_of(picker(t("Review the request"), options, "review_erasure")),
    )


@pressed("review_erasure")
@attended(Need.ADMIN)
async def review_request(caller: Caller, user_id: str) -> None:
    async with caller.servers.db.read() as db:
        waiting = await personal.requests(db, caller.guild.id)
    if int(user_id) not in waiting:
        raise Refusal(caller.t("That request has been carried out or withdrawn."))
    await _preview(caller, int(user_id))


async def _preview(caller: Caller, user_id: int) -> None:
    t, held = caller.t, await privacy.held(caller.servers, caller.guild.id, user_id)
    lines = [
        t("Erase this about {member}? **It cannot be undone.**", member=f"<@{user_id}>"),
        *holdings.erasable(t, held),
        t("- Any of their recent chat in my memory"),
        *holdings.staying(t, held),
    ]
    confirm = button(t("Erase for good"), "erase", user_id, style=discord.ButtonStyle.danger)
    await caller.reply("\n".join(lines), view=view_of(confirm))


@pressed("erase")
@attended(Need.ADMIN)
async def carry_out(caller: Caller, user_id: str) -> None:
    t, desk, guild = caller.t, caller.desk, caller.guild
    await _let_work_finish(caller, int(user_id))
    held, case_ids = await privacy.erase(caller.servers, guild.id, int(user_id), caller.member.id)
    desk.drafts.drop_server(guild.id)
    desk.board.refresh(guild, case_ids)
    lines = [
        t("Erased the data of {member}", member=f"<@{user_id}>"),
        *holdings.erasable(t, held),
        *holdings.staying(t, held),
    ]
    await _clear_disk(caller, lines)


async def _let_work_finish(caller: Caller, user_id: int) -> None:
    """A deletion under way would store its attachments after the erasure."""
    held = await privacy.held(caller.servers, caller.guild.id, user_id)
    under_way = caller.desk.enforcer.under_way
    tasks = {task for message in held.messages for task in under_way.get(message.case_id, ())}
    if tasks and (await asyncio.wait(tasks, timeout=_PATIENCE_SECONDS))[1]:
        raise Refusal(caller.t("I am still working on one of their cases. Try again in a minute."))


@pressed("compact")
@attended(Need.ADMIN)
async def try_again(caller: Caller) -> None:
    await _clear_disk(caller, [caller.t("The erasure is complete.")])


async def _clear_disk(caller: Caller, lines: list[str]) -> None:
    t = caller.t
    try:
        await caller.servers.db.compact()
    except StoreUnavailable as error:
        log.warning("Erased text may remain on disk, since %s", error)
        text = t("Erased, but traces may remain in the database file, which is busy or full.")
        await caller.reply(text, view=view_of(button(t("Try again"), "compact")))
    else:
        await caller.reply("\n".join(lines))
