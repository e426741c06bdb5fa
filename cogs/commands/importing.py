"""/dechaff import: lessons from a file, all or none."""

import discord
from discord import app_commands

from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.lesson_replies import confirm, effects
from dechaff.cogs.suggestions import any_category, chosen_category
from dechaff.service import batches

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
    data = await caller.desk.downloader.fetch(file.url, MAX_BYTES)
    if data is None:
        raise Refusal(t("I could not download that file. Please try again."))
    taught, rows = await batches.import_file(
        caller.servers, caller.guild.id, caller.member.id, data, file.filename, label
    )
    lines = effects(t, taught.edits, len(taught.fingerprints))
    if known := rows - len(taught.edits):
        lines.append(t("Repeated or known already: {count:,}", count=known))
    await confirm(caller, taught, lines)
