"""Keeping a message's attachments before it goes, and putting the whole of it back."""

import asyncio
import io
from contextlib import suppress

import discord
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.cogs.failures import failure
from dechaff.cogs.outage import Outage
from dechaff.cogs.places import CALL_FAILED, NO_PINGS, Channel, can_speak, server_language
from dechaff.media.pictures import Fetch
from dechaff.service.servers import Servers
from dechaff.store import cases, guilds
from dechaff.store.records import CaseMessage

KEEP_SECONDS = 3
MAX_MESSAGE_BYTES = 10 * 2**20  # what a bot may upload in one message
MAX_SERVER_BYTES = 200 * 2**20
_MAX_CHARACTERS = 2000
_NOT_IN_CONTENT = {"forward", "embed", "poll", "component"}


class Restorer:
    def __init__(self, servers: Servers, outage: Outage, fetch: Fetch) -> None:
        self._servers = servers
        self._outage = outage
        self._fetch = fetch

    async def keep_files(self, guild: discord.Guild, message: CaseMessage) -> None:
        """Store what can be had in time, and name the rest in `message.lost`."""
        kept = await self._outage.read(guild, cases.kept_files, message)
        room = MAX_MESSAGE_BYTES - sum(map(len, kept.values()))
        fetched: dict[int, bytes] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(KEEP_SECONDS):
                for position, file in enumerate(message.attachments):
                    if (
                        position not in kept
                        and file.size <= room
                        and (data := await self._fetch(file.url, room)) is not None
                    ):
                        fetched[position] = data
                        room -= len(data)
        held = {*kept}
        if fetched:
            stored = await self._outage.write(guild, _store, guild.id, message, fetched)
            held.update(fetched if stored else ())
        message.lost = [
            file.name
            for position, file in enumerate(message.attachments)
            if file.uploaded and position not in held
        ]

    async def repost(self, channel: Channel, message: CaseMessage) -> str:
        """Post it again, saying whose it is. Return a failure's code, if any."""
        if not can_speak(channel):
            return "no_send_messages"
        guild = channel.guild
        kept = await self._outage.read(guild, cases.kept_files, message)
        revision = (await self._outage.read(guild, guilds.get, guild.id)).revision
        uploads = [
            (file.name, kept[position])
            for position, file in enumerate(message.attachments)
            if file.uploaded and position in kept
        ]
        if uploads and not channel.permissions_for(channel.guild.me).attach_files:
            message.lost, uploads = [file.name for file in message.attachments if file.uploaded], []
        t = server_language(self._servers, channel.guild)
        heading = t(
            "-# Written by {author} {when}, and removed by mistake:",
            author=f"<@{message.author_id}>",
            when=f"<t:{int(message.at)}:R>",
        )
        body = message.content if _NOT_IN_CONTENT.isdisjoint(message.parts) else message.text
        pieces = _split(f"{heading}\n{body}")
        for piece in pieces[len(message.live_ids) :]:  # a retry goes on where it stopped
            is_last = len(message.live_ids) == len(pieces) - 1
            files = [discord.File(io.BytesIO(data), name) for name, data in uploads if is_last]
            # Each ruling makes a revision: a retry repeats this nonce, a later return does not.
            nonce = hash((message.id, len(message.live_ids), revision))
            try:
                sent = await channel.send(
                    piece, files=files[:10], allowed_mentions=NO_PINGS, nonce=str(nonce)
                )
            except CALL_FAILED as error:
                return failure(error, "no_send_messages")
            message.live_ids.append(sent.id)
        return ""


async def _store(
    db: AsyncConnection, guild_id: int, message: CaseMessage, fetched: dict[int, bytes]
) -> bool:
    if await cases.kept_bytes(db, guild_id) + sum(map(len, fetched.values())) > MAX_SERVER_BYTES:
        return False
    for position, data in fetched.items():
        await cases.keep_file(db, message, position, data)
    return True


def _split(text: str) -> list[str]:
    """Cut at line ends or spaces where there are any."""
    pieces = []
    while len(text) > _MAX_CHARACTERS:
        cuts = (text.rfind(gap, _MAX_CHARACTERS // 2, _MAX_CHARACTERS) + 1 for gap in "\n ")
        cut = next(filter(None, cuts), _MAX_CHARACTERS)
        pieces.append(text[:cut])
        text = text[cut:]
    return [piece for piece in (*pieces, text) if piece.strip()]
