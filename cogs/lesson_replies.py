"""What the lesson commands share: what a caller may see, and confirmations with their undo."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeVar

import discord

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.inert import inert_line
from dechaff.core import known
from dechaff.locales import N_, Translate
from dechaff.service import teaching
from dechaff.service.teaching import Taught
from dechaff.store import catalogue
from dechaff.store.catalogue import LESSON, Entry, Search
from dechaff.store.lessons import Edit

T = TypeVar("T")

_FINGERPRINTS = {
    known.TEXT: N_("Fingerprint of a message, case {id}"),
    known.APPROVAL: N_("Fingerprint of an approved message, case {id}"),
    known.PICTURE: N_("Fingerprint of a picture, case {id}"),
    known.ILLUSTRATION: N_("Fingerprint of a picture, case {id}"),
}


def keep(caller: Caller, value: object) -> str:
    return caller.desk.drafts.keep(caller.guild.id, caller.member.id, value)


def kept(caller: Caller, token: str, kind: type[T]) -> T:
    value = caller.desk.drafts.get(caller.guild.id, caller.member.id, token, kind)
    if value is None:
        raise Refusal(caller.t("That has expired. Run the command again."))
    return value


async def readable_sources(caller: Caller, *, cached_only: bool = False) -> set[int]:
    """Return the channels whose lessons the caller may see. `cached_only` makes no calls."""
    async with caller.servers.db.read() as db:
        channel_ids = await catalogue.channels(db, caller.guild.id)
    if cached_only and not caller.member.guild_permissions.administrator:
        channel_ids = list(filter(caller.guild.get_channel_or_thread, channel_ids))
    return await caller.readable(channel_ids)


async def entries_at(caller: Caller, key: str) -> list[Entry]:
    """Return the lesson and the fingerprint with this key. Hidden ones look like none at all."""
    readable = await readable_sources(caller)
    async with caller.servers.db.read() as db:
        found = await catalogue.find(db, caller.guild.id, readable, Search(key=key), 2)
    return sorted(found, key=lambda entry: entry.kind != LESSON)


def title(t: Translate, entry: Entry) -> str:
    """A lesson's own text, not yet inert, or what stands for a fingerprint."""
    return entry.text if entry.kind == LESSON else t(_FINGERPRINTS[entry.kind], id=entry.case_id)


def option_label(t: Translate, entry: Entry) -> str:
    """For pickers and autocomplete, which render no markup."""
    text = " ".join(title(t, entry)[:200].split())
    return f"{wording.category(t, entry.label)} · {''.join(filter(str.isprintable, text))}"[:100]


def effects(t: Translate, edits: Sequence[Edit], fingerprints: int = 0) -> list[str]:
    added = Counter(edit.after.label for edit in edits if edit.after and not edit.before)
    forgotten = sum(not edit.after for edit in edits)
    labels = [f"{wording.category(t, label)} {count:,}" for label, count in added.most_common()]
    lines = []
    if added:
        lines.append(t("Lessons learned: {counts}", counts=wording.listed(labels, 8)))
    if moved := len(edits) - added.total() - forgotten:
        lines.append(t("Lessons moved to another category: {count:,}", count=moved))
    if forgotten:
        lines.append(t("Lessons forgotten: {count:,}", count=forgotten))
    if fingerprints:
        lines.append(t("Fingerprints forgotten: {count:,}", count=fingerprints))
    return lines


def quoted(text: str) -> str:
    return f"> {inert_line(text[:1000], 300)}"


async def confirm(
    caller: Caller, taught: Taught, lines: Sequence[str], *more: discord.ui.Item[Any]
) -> None:
    undo = []
    if taught.edits or taught.fingerprints:
        token = keep(caller, taught.fingerprints) if taught.fingerprints else ""
        undo = [button(caller.t("Undo"), "unteach", token, taught.change_id or 0)]
    await caller.reply("\n".join(lines), view=view_of(*undo, *more))


@pressed("unteach")
@attended(Need.MODERATOR)
async def undo(caller: Caller, token: str, change_id: str) -> None:
    t, guild_id, by = caller.t, caller.guild.id, caller.member.id
    dropped = caller.desk.drafts.get(guild_id, by, token, list)
    undone = await teaching.undo(caller.servers, guild_id, by, int(change_id), dropped or ())
    lines = effects(t, undone.edits)
    if undone.fingerprints:
        lines.append(t("Fingerprints brought back: {count:,}", count=len(undone.fingerprints)))
    lines.insert(
        0, t("Undone.") if lines else t("Nothing to undo: it has changed since, or is too old.")
    )
    if token and dropped is None:
        lines.append(t("It is too late to bring its fingerprints back."))
    redo = [button(t("Redo"), "unteach", "", undone.change_id)] if undone.change_id else []
    await caller.reply("\n".join(lines), view=view_of(*redo))
