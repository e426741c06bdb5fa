"""/dechaff log: who changed what, and when."""

import json
from typing import Any

import discord
from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.inert import inert_line
from dechaff.cogs.setting_words import mention, points_to
from dechaff.locales import N_, Translate
from dechaff.store import journal
from dechaff.store.guilds import Change
from dechaff.store.records import Status

_PAGE = 10
_LINE = 380  # ten of them fit in an embed

_LESSON_CHANGES = {
    "teach": N_("Taught a lesson"),
    "relabel": N_("Relabelled a lesson"),
    "forget": N_("Forgot a lesson"),
    "import": N_("Imported a file"),
    "channel": N_("Taught a channel's messages"),
    "undo": N_("Undid change {of}"),
    "rollback": N_("Rolled back the lessons of {moderator} to {since}"),
}
_OTHER_CHANGES = {
    "unmark": N_("Forgot fingerprints: {fingerprints}"),
    "remark": N_("Brought back fingerprints: {fingerprints}"),
    "erase": N_("Erased the data of {member}"),
    "brake": N_("The brake switched to watch mode"),
}
_CASE_CHANGES = {
    Status.CONFIRMED: N_("Confirmed case {case}"),
    Status.REMOVED: N_("Removed case {case} without teaching"),
    Status.OVERTURNED: N_("Ruled case {case} not spam"),
    Status.OPEN: N_("Reopened case {case}"),
    "timeout": N_("Case {case}: members timed out: {members}"),
    "untimeout": N_("Case {case}: timeouts lifted: {members}"),
    "ban": N_("Case {case}: members banned: {members}"),
    "unban": N_("Case {case}: bans lifted: {members}"),
}
_TOPICS = {
    "lessons": [*_LESSON_CHANGES, "unmark", "remark", "erase"],
    "settings": ["settings", "brake"],
    "cases": ["ruling", "sanction"],
}


@app_commands.command(description="See who changed settings and lessons, and when")
@app_commands.describe(about="Only one kind of change", moderator="Only this moderator's changes")
@app_commands.choices(
    about=[
        app_commands.Choice(name=N_("Lessons"), value="lessons"),
        app_commands.Choice(name=N_("Settings"), value="settings"),
        app_commands.Choice(name=N_("Cases"), value="cases"),
    ]
)
@attended(Need.MODERATOR)
async def log(caller: Caller, about: str = "", moderator: discord.User | None = None) -> None:
    await _show(caller, about, moderator.id if moderator else 0, 0)


@pressed("log")
@attended(Need.MODERATOR)
async def turn_page(caller: Caller, about: str, by: str, page: str) -> None:
    await _show(caller, about, int(by), int(page))


async def _show(caller: Caller, about: str, by: int, page: int) -> None:
    t, kinds = caller.t, _TOPICS.get(about, ())
    async with caller.servers.db.read() as db:
        found = await journal.page(db, caller.guild.id, kinds, by, page * _PAGE, _PAGE + 1)
    if not found:
        await caller.reply(t("No changes are logged."))
        return
    shown = found[:_PAGE]
    controls: list[discord.ui.Item[Any]] = []
    if undoable := [change for change in shown if change.kind in _LESSON_CHANGES]:
        options = [(f"{change.id} · {_counts(t, change)}", str(change.id)) for change in undoable]
        controls.append(picker(t("Undo a change to the lessons"), options, "unteach", ""))
    if page:
        controls.append(button(t("Newer"), "log", about, by, page - 1))
    if len(found) > _PAGE:
        controls.append(button(t("Older"), "log", about, by, page + 1))
    lines = "\n".join(_entry(t, change)[:_LINE] for change in shown)
    embed = discord.Embed(title=t("Changes"), description=lines)
    await caller.reply(embed=embed, view=view_of(*controls))


def _entry(t: Translate, change: Change) -> str:
    who = f"<@{change.by}>" if change.by else t("the command line")
    heading = f"`{change.id}` <t:{int(change.at)}:R> {'' if change.kind == 'brake' else who}"
    try:
        return f"{heading}\n> {_what(t, change)}"
    except KeyError:  # logged by a later release, on a database that the two share
        return f"{heading}\n> {inert_line(change.kind)}"


def _what(t: Translate, change: Change) -> str:
    kind, detail = change.kind, dict(change.detail)
    if kind == "settings":
        return _settings(t, detail)
    for key in detail.keys() & {"member", "moderator"}:
        detail[key] = f"<@{detail[key]}>"
    if "since" in detail:
        detail["since"] = f"<t:{int(detail['since'])}:f>"
    if kind in _LESSON_CHANGES:
        source = [t("Case {id}", id=detail["case"])] if "case" in detail else []
        return " · ".join([t(_LESSON_CHANGES[kind], **detail), _counts(t, change), *source])
    if kind in _TOPICS["cases"]:
        return t(_CASE_CHANGES[detail.get("sanction") or detail["status"]], **detail)
    return t(_OTHER_CHANGES[kind], **detail)


def _counts(t: Translate, change: Change) -> str:
    detail, counts = change.detail, []
    if detail["taught"]:
        labels = wording.listed([wording.category(t, label) for label in detail["labels"]], 3)
        counts.append(t("{count:,} learned as {labels}", count=detail["taught"], labels=labels))
    if detail["forgotten"]:
        counts.append(t("{count:,} forgotten", count=detail["forgotten"]))
    return ", ".join(counts)


def _settings(t: Translate, detail: dict[str, Any]) -> str:
    moves = [
        f"`{key}` {_value(t, key, detail['before'][key])} → {_value(t, key, after)}"
        for key, after in detail["after"].items()
    ]
    place = f"<#{detail['scope']}> " if detail["scope"] else ""
    return place + wording.listed(moves, 3)


def _value(t: Translate, key: str, value: object) -> str:
    if value is None:
        return t("not set")
    if points_to(key):
        ids = value if isinstance(value, list) else [value]
        return wording.listed([mention(key, each) for each in ids], 3) or t("not set")
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return inert_line(written.replace('"', "")[:200], 70)
