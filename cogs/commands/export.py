"""/dechaff export: the lessons as a file."""

from collections.abc import Sequence
from typing import Literal

from discord import app_commands

from dechaff.cogs import uploads
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.lesson_replies import readable_sources
from dechaff.cogs.suggestions import chosen_category, known_categories
from dechaff.lesson_files import write_lessons
from dechaff.locales import N_
from dechaff.store import catalogue, lessons, tables
from dechaff.store.lessons import StoredLesson


@app_commands.command(description="Download the lessons as a file")
@app_commands.describe(format="JSON Lines, unless you choose CSV", category="Only this category")
@app_commands.choices(
    format=[
        app_commands.Choice(name=N_("JSON Lines"), value="jsonl"),
        app_commands.Choice(name=N_("CSV, for spreadsheets"), value="csv"),
    ]
)
@app_commands.autocomplete(category=known_categories)
@attended(Need.MODERATOR)
async def export(caller: Caller, format: str = "jsonl", category: str | None = None) -> None:
    t = caller.t
    suffix: Literal["jsonl", "csv"] = "csv" if format == "csv" else "jsonl"
    wanted = [catalogue.visible(await readable_sources(caller))]
    if category:
        wanted.append(tables.lessons.c.label == chosen_category(caller, category))
    async with caller.servers.db.read() as db:
        found = await lessons.load(db, caller.guild.id, *wanted)
    if not found:
        raise Refusal(t("There are no lessons to export."))

    def write(some: Sequence[StoredLesson]) -> bytes:
        origins = {stored.text: stored.origin for stored in some}
        return write_lessons((stored.lesson for stored in some), suffix, origins)

    files = await uploads.files_of(found, write, "dechaff-lessons", suffix)
    if not files:
        raise Refusal(
            t(
                "That is too much for Discord. Export one category at a time, or ask whoever runs "
                "the bot for `dechaff export`."
            )
        )
    lines = [t("Lessons exported: {count:,}", count=len(found))]
    if len(files) > 1:
        lines.append(t("They take {count} files. Each can be imported alone.", count=len(files)))
    if not caller.member.guild_permissions.administrator:
        lines.append(t("-# Any from channels that you cannot read are left out."))
    await uploads.reply_with_files(caller, "\n".join(lines), files)
