"""/dechaff my-data: what is held about the caller, and asking for its erasure."""

import discord
from discord import app_commands

from dechaff.cogs import holdings, uploads
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.places import CALL_FAILED, NO_PINGS, log_channel, server_language
from dechaff.service import privacy
from dechaff.store import personal


@app_commands.command(
    name="my-data", description="See what I hold about you here, and ask for it to be erased"
)
@attended(Need.ANYONE)
async def my_data(caller: Caller) -> None:
    t, guild_id, user_id = caller.t, caller.guild.id, caller.member.id
    held = await privacy.held(caller.servers, guild_id, user_id)
    async with caller.servers.db.read() as db:
        asked_at = (await personal.requests(db, guild_id)).get(user_id)
    lines, files = [t("I have stored none of your messages in this server.")], []
    if held.erasable:
        lines = [t("**What I hold about you in this server**"), *holdings.erasable(t, held)]
        sources = privacy.sources(held)
        readable = await caller.readable(sources)
        records = privacy.records(held, readable)
        files = await uploads.files_of(records, privacy.as_json_lines, "my-data", "jsonl")
        if not files:
            lines.append(t("That is too much to send here. Ask whoever runs the bot for a copy."))
        elif not sources <= readable:
            lines.append(t("The file leaves out text from channels that you cannot read now."))
    lines += holdings.staying(t, held)
    lines.append(t("-# I also keep recent chat in memory, to notice raids and false alarms."))
    if asked_at:
        lines.append(t("You asked for erasure {when}.", when=f"<t:{int(asked_at)}:R>"))
        action = button(t("Withdraw my request"), "unask_erasure")
    else:
        action = button(t("Ask for erasure"), "ask_erasure")
    await uploads.reply_with_files(caller, "\n".join(lines), files, view_of(action))


@pressed("ask_erasure")
@attended(Need.ANYONE)
async def ask(caller: Caller) -> None:
    t, guild_id, user_id, now = caller.t, caller.guild.id, caller.member.id, caller.servers.clock()
    if not caller.desk.erasure_requests.allows(guild_id, user_id, now):
        raise Refusal(t("You have asked several times just now. Try again in a few minutes."))
    async with caller.servers.db.write() as db:
        is_new = await personal.request(db, guild_id, user_id, now)
    if not is_new:
        text = t("Your request is already waiting for an admin.")
    elif await _tell_moderators(caller):
        text = t("The moderators have your request. An admin will carry it out.")
    else:
        text = t(
            "Your request is recorded, but I could not tell the moderators. Ask an admin to run "
            "`/dechaff erase`."
        )
    await caller.reply(text, view=view_of(button(t("Withdraw my request"), "unask_erasure")))


async def _tell_moderators(caller: Caller) -> bool:
    t, member = server_language(caller.servers, caller.guild), caller.member
    channel = log_channel(caller.guild, caller.server.rules().settings.log_channel)
    if channel is None:
        return False
    text = t(
        "{member} asks for their data to be erased. That takes someone with Manage Server.",
        member=member.mention,
    )
    review = button(
        t("Review the request"), "review_erasure", member.id, style=discord.ButtonStyle.primary
    )
    try:
        await channel.send(text, view=view_of(review), allowed_mentions=NO_PINGS)
    except CALL_FAILED:
        return False
    return True


@pressed("unask_erasure")
@attended(Need.ANYONE)
async def withdraw(caller: Caller) -> None:
    async with caller.servers.db.write() as db:
        await personal.withdraw(db, caller.guild.id, caller.member.id)
    await caller.reply(caller.t("You have no request waiting now."))
