"""/dechaff lessons: search the lessons and fingerprints, then relabel or forget one."""

import math
from typing import Any

import discord
from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.commands.forget import forget_key
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.inert import inert, inert_line
from dechaff.cogs.lesson_replies import (
    confirm,
    effects,
    entries_at,
    keep,
    kept,
    option_label,
    quoted,
    readable_sources,
    title,
)
from dechaff.cogs.suggestions import category_options, chosen_category, known_categories
from dechaff.cogs.why import credit
from dechaff.core.lesson import Lesson, category_name
from dechaff.locales import N_, Translate
from dechaff.service import teaching
from dechaff.service.cautions import caution
from dechaff.store import catalogue
from dechaff.store.catalogue import FINGERPRINT, LESSON, Entry, Search

_PAGE = 8


@app_commands.command(description="Search what I have been taught, and relabel or forget it")
@app_commands.describe(
    search="Words in the lesson",
    category="Only this category",
    moderator="Only what this moderator taught",
    only="Only lessons, or only fingerprints",
)
@app_commands.autocomplete(category=known_categories)
@app_commands.choices(
    only=[
        app_commands.Choice(name=N_("Lessons"), value=LESSON),
        app_commands.Choice(name=N_("Fingerprints"), value=FINGERPRINT),
    ]
)
@attended(Need.MODERATOR)
async def lessons(
    caller: Caller,
    search: app_commands.Range[str, 1, 200] | None = None,
    category: str | None = None,
    moderator: discord.User | None = None,
    only: str | None = None,
) -> None:
    label = chosen_category(caller, category) if category else ""
    wanted = Search(search or "", label, moderator.id if moderator else None, only or "")
    await _show_page(caller, keep(caller, wanted) if any(wanted) else "", 0)


@pressed("lessons")
@attended(Need.MODERATOR)
async def turn_page(caller: Caller, token: str, page: str) -> None:
    await _show_page(caller, token, int(page))


async def _show_page(caller: Caller, token: str, page: int) -> None:
    t, guild_id = caller.t, caller.guild.id
    search = kept(caller, token, Search) if token else Search()
    readable = await readable_sources(caller)
    async with caller.servers.db.read() as db:
        total = await catalogue.count(db, guild_id, readable, search)
        pages = math.ceil(total / _PAGE)
        page = max(0, min(page, pages - 1))
        found = await catalogue.find(db, guild_id, readable, search, _PAGE, page * _PAGE)
    if not found:
        await caller.reply(
            t("Nothing matches.") if token else t("No lessons yet. Add one with `/dechaff teach`.")
        )
        return
    numbered = list(enumerate(found, page * _PAGE + 1))
    embed = discord.Embed(
        title=t("Lessons and fingerprints: {count:,}", count=total),
        description="\n".join(
            f"`{number}` {_credit(t, entry)}\n> {inert_line(title(t, entry)[:500], 160)}"
            for number, entry in numbered
        ),
    )
    embed.set_footer(text=t("Page {page:,} of {pages:,}", page=page + 1, pages=pages))
    options = [(f"{n}. {option_label(t, entry)}", f"{entry.key}:{n}") for n, entry in numbered]
    controls: list[discord.ui.Item[Any]] = [
        picker(t("Relabel or forget one"), options, "lesson", token, page)
    ]
    if page:
        controls.append(button(t("Previous"), "lessons", token, page - 1))
    if page + 1 < pages:
        controls.append(button(t("Next"), "lessons", token, page + 1))
    await caller.reply(embed=embed, view=view_of(*controls))


def _credit(t: Translate, entry: Entry) -> str:
    return credit(t, entry.label, entry.by, entry.at)


def _back(t: Translate, token: str, page: str) -> discord.ui.Button[Any]:
    return button(t("Back to the list"), "lessons", token, page)


async def _entries(caller: Caller, key: str) -> list[Entry]:
    if found := await entries_at(caller, key):
        return found
    raise Refusal(caller.t("That has been forgotten meanwhile."))


@pressed("lesson")
@attended(Need.MODERATOR)
async def open_lesson(caller: Caller, token: str, page: str, picked: str) -> None:
    # A lesson and its fingerprint share a key, and a picker's values must differ.
    t, key = caller.t, picked.partition(":")[0]
    found = await _entries(caller, key)
    first = found[0]
    lines = [_credit(t, first)]
    if first.channel_id:
        author, channel = f"<@{first.author_id}>", f"<#{first.channel_id}>"
        lines.append(t("Posted by {author} in {channel}.", author=author, channel=channel))
    if expires_at := found[-1].expires_at:
        lines.append(t("Its fingerprint expires {when}.", when=f"<t:{int(expires_at)}:R>"))
    lines.append(f">>> {inert(title(t, first), 3000)}")
    here = (token, page, key)
    controls: list[discord.ui.Item[Any]] = [
        button(t("Forget"), "forget", *here, style=discord.ButtonStyle.danger),
        _back(t, token, page),
    ]
    if first.kind == LESSON:
        others = [option for option in category_options(caller) if option[1] != first.label]
        controls.append(picker(t("Move to another category"), others, "relabel", *here))
    await caller.reply(embed=discord.Embed(description="\n".join(lines)), view=view_of(*controls))


@pressed("forget")
@attended(Need.MODERATOR)
async def forget_lesson(caller: Caller, token: str, page: str, key: str) -> None:
    await forget_key(caller, key, _back(caller.t, token, page))


@pressed("relabel")
@attended(Need.MODERATOR)
async def relabel(caller: Caller, token: str, page: str, key: str, label: str) -> None:
    t, entry = caller.t, (await _entries(caller, key))[0]
    lesson = Lesson(entry.text, category_name(label))
    from_member = entry.author_id is not None
    if warning := await caution(caller.servers, caller.guild.id, lesson, from_member=from_member):
        lines = [t("⚠ Not learned yet."), quoted(entry.text), *wording.cautions(t, warning)]
        anyway = button(
            t("Teach anyway"), "relabel_anyway", token, page, keep(caller, (key, label))
        )
        await caller.reply("\n".join(lines), view=view_of(anyway, _back(t, token, page)))
    else:
        await _move(caller, entry, lesson.label, _back(t, token, page))


@pressed("relabel_anyway")
@attended(Need.MODERATOR)
async def relabel_anyway(caller: Caller, token: str, page: str, move: str) -> None:
    key, label = kept(caller, move, tuple)
    entry = (await _entries(caller, key))[0]
    await _move(caller, entry, category_name(label), _back(caller.t, token, page))


async def _move(caller: Caller, entry: Entry, label: str, back: discord.ui.Button[Any]) -> None:
    t, by = caller.t, caller.member.id
    taught = await teaching.relabel(caller.servers, caller.guild.id, by, entry.key, label)
    if not taught.edits:
        raise Refusal(t("Someone has changed that lesson meanwhile."))
    old, new = wording.category(t, entry.label), wording.category(t, label)
    lines = [t("Moved from **{old}** to **{new}**.", old=old, new=new), quoted(entry.text)]
    await confirm(caller, taught, [*lines, *effects(t, (), len(taught.fingerprints))], back)
