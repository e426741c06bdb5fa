"""Sending a long list as files that Discord will take."""

import asyncio
import io
from collections.abc import Callable, Sequence
from typing import TypeVar

import discord

from dechaff.cogs.caller import Caller
from dechaff.cogs.places import NO_PINGS

T = TypeVar("T")

MAX_BYTES = 10_000_000  # what any server allows, so that any part can be uploaded again
MAX_PARTS = 10
_ROWS_AT_ONCE = 100


def _split(rows: Sequence[T], write: Callable[[Sequence[T]], bytes]) -> list[bytes] | None:
    """Each part is a whole file, with its own header. None if there would be too many."""
    starts, size = [0], 0
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        more = len(write(rows[start : start + _ROWS_AT_ONCE]))
        if size and size + more > MAX_BYTES:
            starts.append(start)
            size = 0
        size += more
        if len(starts) > MAX_PARTS or size > MAX_BYTES:
            return None
    return [write(rows[a:b]) for a, b in zip(starts, [*starts[1:], len(rows)], strict=True)]


async def files_of(
    rows: Sequence[T], write: Callable[[Sequence[T]], bytes], stem: str, suffix: str
) -> list[discord.File]:
    """Return no files if the rows are too many for Discord."""
    parts = await asyncio.to_thread(_split, rows, write) or []
    return [
        discord.File(
            io.BytesIO(part),
            f"{stem}-{number}-of-{len(parts)}.{suffix}" if len(parts) > 1 else f"{stem}.{suffix}",
        )
        for number, part in enumerate(parts, 1)
    ]


async def reply_with_files(
    caller: Caller, text: str, files: Sequence[discord.File], view: discord.ui.View | None = None
) -> None:
    """One a message, since Discord also limits the size of a whole request."""
    await caller.reply(text, files=files[:1], view=view)
    for file in files[1:]:
        await caller.interaction.followup.send(file=file, ephemeral=True, allowed_mentions=NO_PINGS)
