"""Right-click a message: mark it unwanted or normal, ask why, or report it."""

import discord
from discord import app_commands

from dechaff.cogs import adapt
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.case_replies import open_case
from dechaff.cogs.rulings import rule
from dechaff.cogs.watch import author_of, standing_of
from dechaff.cogs.why import explanation
from dechaff.core.lesson import NORMAL
from dechaff.core.post import Post
from dechaff.service import referrals
from dechaff.store.records import CaseFile, Status


async def _post_of(caller: Caller, message: discord.Message) -> Post:
    if message.author.id == caller.guild.me.id or message.is_system():
        raise Refusal(caller.t("That works on members' messages only."))
    author = await author_of(caller.desk.lookups, caller.guild, message)
    rules, at = caller.server.rules_in(message.channel.id), adapt.seconds(message.id)
    return adapt.post_of(
        message, author, standing_of(caller.server, author, rules.settings, at), rules.links, at
    )


async def _case_of(caller: Caller, message: discord.Message) -> CaseFile:
    """A ruling on one message must not reach its copies in channels that the caller cannot read."""
    servers, guild_id, post = caller.servers, caller.guild.id, await _post_of(caller, message)
    file = await referrals.case_for(servers, guild_id, post)
    if await caller.readable(file.channel_ids) != file.channel_ids:
        file = await referrals.case_for(servers, guild_id, post, alone=True)
    return await open_case(caller, file.case.id)


@app_commands.context_menu(name="Mark unwanted")
@app_commands.guild_only()
@attended(Need.MODERATOR)
async def mark_unwanted(caller: Caller, message: discord.Message) -> None:
    file = await _case_of(caller, message)
    await rule(caller, file, Status.CONFIRMED, file.case.category)


@app_commands.context_menu(name="Mark normal")
@app_commands.guild_only()
@attended(Need.MODERATOR)
async def mark_normal(caller: Caller, message: discord.Message) -> None:
    file = await _case_of(caller, message)
    await rule(caller, file, Status.OVERTURNED, NORMAL)


@app_commands.context_menu(name="Why?")
@app_commands.guild_only()
@attended(Need.MODERATOR)
async def ask_why(caller: Caller, message: discord.Message) -> None:
    await caller.reply(embed=await explanation(caller, await _post_of(caller, message)))


@app_commands.context_menu(name="Report to moderators")
@app_commands.guild_only()
@attended(Need.ANYONE)
async def report(caller: Caller, message: discord.Message) -> None:
    t, guild = caller.t, caller.guild
    if not caller.desk.reports.allows(guild.id, caller.member.id, caller.servers.clock()):
        raise Refusal(t("You have reported several messages just now. Try again in a few minutes."))
    file = await referrals.case_for(
        caller.servers, guild.id, await _post_of(caller, message), caller.member.id
    )
    if file.case.card_due:
        caller.desk.board.refresh(guild, [file.case.id])
    await caller.reply(t("Thank you. The moderators have it."))


MENUS = (mark_unwanted, mark_normal, ask_why, report)
