"""/dechaff teach-channel: a channel's recent chat, as normal."""

import discord
from discord import app_commands

from dechaff.cogs import adapt, wording
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.lesson_replies import confirm, effects
from dechaff.cogs.places import Channel, can_read_history, find_place
from dechaff.core.post import Standing
from dechaff.service import batches


@app_commands.command(
    name="teach-channel", description="Teach me a channel's recent messages as normal chat"
)
@app_commands.describe(
    channel="This channel, unless you pick another", count="How many messages; 200 unless you say"
)
@attended(Need.MODERATOR)
async def teach_channel(
    caller: Caller, channel: Channel | None = None, count: app_commands.Range[int, 1, 1000] = 200
) -> None:
    t, guild = caller.t, caller.guild
    if not caller.servers.config.learn_from_members:
        raise Refusal(t(wording.LEARNING_IS_OFF).removeprefix("-# "))
    source = channel or await find_place(guild, caller.interaction.channel_id or 0)
    if not isinstance(source, Channel) or not await caller.readable([source.id]):
        raise Refusal(t("Pick a channel whose history you can read."))
    if not can_read_history(guild.me, source):
        raise Refusal(
            t("I need View Channel and Read Message History in {channel}.", channel=source.mention)
        )
    links, looked_at, posts = caller.server.rules_in(source.id).links, 0, []
    async for message in source.history(limit=count):
        looked_at += 1
        if _is_chat(message):
            at = adapt.seconds(message.id)
            posts.append(adapt.post_of(message, message.author, Standing.MEMBER, links, at))
    taught = await batches.teach_chat(caller.servers, guild.id, caller.member.id, posts)
    lines = [
        t("Messages read in {channel}: {count:,}", channel=source.mention, count=looked_at),
        *effects(t, taught.edits),
    ]
    if skipped := looked_at - len(taught.edits):
        lines.append(
            t(
                "Skipped: {count:,} (from bots, in a case, like known spam, empty or repeated)",
                count=skipped,
            )
        )
    await confirm(caller, taught, lines)


def _is_chat(message: discord.Message) -> bool:
    return not (message.author.bot or message.webhook_id or message.is_system())
