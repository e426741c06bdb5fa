"""A last look at a case's messages before a moderator removes them, perhaps days later."""

import asyncio

import discord

from dechaff.cogs import adapt
from dechaff.cogs.caller import Caller
from dechaff.cogs.places import CALL_FAILED, UNKNOWN_MESSAGE, Channel, can_read_history
from dechaff.core.post import Standing
from dechaff.service import review
from dechaff.store.records import EDITED, GONE, CaseFile, CaseMessage

_MAX_LOOKUPS = 20


async def revisit(caller: Caller, file: CaseFile) -> None:
    """So that an undo puts back what really stood there, and nothing that its author took down."""
    standing = [m for m in file.messages if m.wanted and m.live_ids == [m.id]][:_MAX_LOOKUPS]
    changed = await asyncio.gather(*(_catch_up(caller, message) for message in standing))
    if any(changed):
        await review.update_messages(caller.servers, standing)


async def _catch_up(caller: Caller, message: CaseMessage) -> bool:
    try:
        channel = await caller.desk.lookups.place(caller.guild, message.channel_id)
        if not (isinstance(channel, Channel) and can_read_history(caller.guild.me, channel)):
            return False
        now = await channel.fetch_message(message.id)
    except CALL_FAILED as error:
        # A forum post's title outlives its first message, and has still to go.
        if (
            isinstance(error, discord.NotFound)
            and error.code == UNKNOWN_MESSAGE
            and not message.title
        ):
            message.parts, message.live_ids = [*message.parts, GONE], []
            return True
        return False
    is_edited = now.content != message.content
    if is_edited:
        message.content, message.parts = now.content, list(dict.fromkeys([*message.parts, EDITED]))
    if message.attachments:  # their links expire
        links = caller.server.rules_in(channel.id).links
        message.attachments = list(
            adapt.post_of(now, now.author, Standing.MEMBER, links, 0).attachments
        )
        return True
    return is_edited
