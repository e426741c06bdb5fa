"""/dechaff import: lessons from a file, all or none."""

import asyncio

import discord
from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.lesson_replies import confirm, effects, keep, kept, quoted
from dechaff.cogs.suggestions import any_category, chosen_category
from dechaff.lesson_files import read_lessons
from dechaff.service import batches
from dechaff.service.cautions import doubtful_row

MAX_BYTES = 25_000_000


@app_commands.command(name="import", description="Teach me a file of lessons, all or none")
@app_commands.describe(
    file="JSON Lines or CSV with text and label, or one message a line; up to 25 MB",
    category="The category of rows that have no label",
)
@app_commands.autocomplete(category=any_category)
@attended(Need.MODERATOR)
async def import_lessons(
    caller: Caller, file: discord.Attachment, category: str | None = None
) -> None:
    t = caller.t
    label = chosen_category(caller, category) if category else None
    if file.size > MAX_BYTES:
        raise Refusal(
            t(
                "That file is over {limit} MB. Split it, or ask whoever runs the bot for "
                "`dechaff teach`.",
                limit=MAX_BYTES // 1_000_000,
            )
        )
    data = await _download(caller, file.url)
    rows = await asyncio.to_thread(read_lessons, data, file.filename, label)
    if doubtful := await doubtful_row(caller.servers, caller.guild.id, rows):
        lesson, warning = doubtful
        lines = [t("⚠ Not learned yet."), quoted(lesson.text), *wording.cautions(t, warning)]
        token = keep(caller, (file.url, file.filename, label))
        anyway = button(t("Teach anyway"), "import_anyway", token)
        await caller.reply("\n".join(lines), view=view_of(anyway))
    else:
        await _learn(caller, data, file.filename, label)


@pressed("import_anyway")
@attended(Need.MODERATOR)
async def import_anyway(caller: Caller, token: str) -> None:
    url, name, label = kept(caller, token, tuple)
    await _learn(caller, await _download(caller, url), name, label)


async def _download(caller: Caller, url: str) -> bytes:
    data = await caller.desk.downloader.fetch(url, MAX_BYTES)
    if data is None:
        raise Refusal(caller.t("I could not download that file. Please try again."))
    return data


async def _learn(caller: Caller, data: bytes, name: str, label: str | None) -> None:
    t = caller.t
    taught, rows = await batches.import_file(
        caller.servers, caller.guild.id, caller.member.id, data, name, label
    )
    lines = effects(t, taught.edits, len(taught.fingerprints))
    if known := rows - len(taught.edits):
        lines.append(t("Repeated or known already: {count:,}", count=known))
    await confirm(caller, taught, lines)
