"""What a case looks like: one embed and its buttons."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

import discord

from dechaff.cogs import wording
from dechaff.cogs.controls import button
from dechaff.cogs.failures import REASONS, RETRYING
from dechaff.cogs.inert import inert, inert_line
from dechaff.core.lesson import NORMAL
from dechaff.core.verdict import Action
from dechaff.locales import Translate
from dechaff.service.marking import distinct
from dechaff.store.records import EDITED, GONE, CaseFile, CaseMessage, Status

_TEXTS_SHOWN = 3
_RED, _AMBER, _GREEN, _GREY = 0xD83C3E, 0xF0B232, 0x23A55A, 0x80848E


def card(t: Translate, file: CaseFile, *, hidden: bool) -> discord.Embed:
    """A `hidden` card holds nothing that the member wrote."""
    case = file.case
    headline, colour = _headline(t, file)
    category = wording.category(t, case.label or case.category)
    embed = discord.Embed(
        title=headline if case.label == NORMAL else f"{headline} · {category}",
        colour=colour,
        timestamp=datetime.fromtimestamp(case.at, UTC),
    )
    embed.set_footer(text=t("Case {id}", id=case.id))
    if not file.messages:
        embed.description = t("The text has expired or been erased.")
        return embed
    embed.description = (
        t("The text is hidden, since not everyone here can read that channel.")
        if hidden
        else _texts(t, file)
    )
    embed.add_field(name=t("Who"), value=_who(file))
    embed.add_field(name=t("Where"), value=_where(t, file))
    embed.add_field(name=t("Why"), value=_why(t, file, hidden)[:1024], inline=False)
    embed.add_field(
        name=t("What happened"),
        value="\n".join([*_ruling(t, file), *outcome(t, file, hidden=hidden)])[:1024],
        inline=False,
    )
    if case.appealed_by:
        reason = "" if hidden else inert(case.appeal or "", 600)
        embed.add_field(name=t("Appeal"), value=f"<@{case.appealed_by}> {reason}", inline=False)
    return embed


def card_buttons(
    t: Translate, file: CaseFile, *, hidden: bool = False, position: int | str = ""
) -> list[discord.ui.Button[Any]]:
    """`position` is the case's place in the review queue, when it is shown there."""
    if not file.messages:
        return []
    here, style = (file.case.id, position), discord.ButtonStyle
    if file.case.status == Status.OPEN:
        first = [
            button(t("Confirm"), "confirm", *here, style=style.danger, row=0),
            button(t("Not spam"), "overturn", *here, style=style.success, row=0),
            button(t("Change category"), "categories", *here, row=1),
            button(t("Remove without teaching"), "remove", *here, row=1),
        ]
    else:
        first = [button(t("Undo"), "reopen", *here, file.case.status, row=0)]
    if file.case.status == Status.CONFIRMED:
        first.append(button(t("Change category"), "categories", *here, row=1))
    first.append(button(t("Why?"), "why", *here, row=0))
    if file.case.status != Status.OVERTURNED:
        first += [
            button(t("Time out"), "durations", *here, row=2),
            button(t("Ban"), "ask_ban", *here, row=2),
        ]
    if len(file.author_ids) > 1:
        first.append(button(t("Pick one member"), "members", *here, row=1))
    if any(penalty.banned for penalty in file.penalties):
        first.append(button(t("Unban"), "unban", *here, row=2))
    if hidden or _is_abridged(file):
        first.append(button(t("Show text"), "text", *here, row=2))
    if removed_pictures(file):
        first.append(button(t("Show pictures"), "pictures", *here, row=2))
    return first + retry_button(t, file, position)


def retry_button(t: Translate, file: CaseFile, position: int | str) -> list[discord.ui.Button[Any]]:
    """For when a moderator has mended what the card complains of."""
    errors = {m.error for m in file.messages} | {penalty.error for penalty in file.penalties}
    if errors <= {"", RETRYING, "administrator", "left"}:
        return []
    return [button(t("Try again"), "retry", file.case.id, position, row=1)]


def outcome(t: Translate, file: CaseFile, *, hidden: bool = False) -> list[str]:
    """Say what has really been done, and what failed."""
    case, messages = file.case, file.messages
    removed = sum(not message.present for message in messages)
    restored = sum(message.present and message.reposted for message in messages)
    lines = []
    if removed:
        lines.append(
            t("Deleted.")
            if len(messages) == 1
            else t("Deleted {count} of {total} messages.", count=removed, total=len(messages))
        )
    if gone := sum(GONE in message.parts for message in messages):
        lines.append(t("Already deleted by someone else: {count}.", count=gone))
    if any(EDITED in message.parts and not message.present for message in messages):
        lines.append(t("⚠ It had been edited since. Undo puts the newer text back."))
    if restored:
        lines.append(
            t("Put back.") if restored == 1 else t("Put back {count} messages.", count=restored)
        )
    if any(message.due and not message.error for message in messages):
        lines.append(t("Still working on it."))
    for (wanted, error), count in Counter((m.wanted, m.error) for m in messages if m.error).items():
        failed = (
            t("⚠ Could not put back {count}.", count=count)
            if wanted
            else t("⚠ Could not delete {count}.", count=count)
        )
        lines.append(f"{failed} {t(REASONS[error])}")
    if not lines:
        would = case.action == Action.DELETE and not case.enforced and case.status == Status.OPEN
        lines.append(t("Nothing deleted: this is watch mode.") if would else t("Left in place."))
    if lost := [name for message in messages for name in message.lost]:
        names = (
            str(len(lost)) if hidden else wording.listed([inert_line(name, 50) for name in lost], 5)
        )
        lines.append(t("Attachments that could not be kept: {names}", names=names))
    return lines + _sanctions(t, file)


def removed_pictures(file: CaseFile) -> list[CaseMessage]:
    """Return the messages whose pictures can now be seen only through the bot."""
    return [
        message
        for message in file.messages
        if not message.present and any(each.is_picture for each in message.attachments)
    ]


def _is_abridged(file: CaseFile) -> bool:
    texts = distinct(file)
    return len(texts) > 1 or inert(texts[0].text, 500).endswith("…")


def _headline(t: Translate, file: CaseFile) -> tuple[str, int]:
    case = file.case
    if case.status == Status.OVERTURNED:
        return t("Not spam"), _GREEN
    if case.status != Status.OPEN:
        return (t("Confirmed") if case.status == Status.CONFIRMED else t("Removed")), _GREY
    if case.appealed_by:
        return t("Appealed"), _AMBER
    if case.action == Action.DELETE and not case.enforced:
        return t("Would delete"), _AMBER
    if case.action == Action.DELETE:
        stuck = file.messages and all(message.present for message in file.messages)
        return (t("Not deleted") if stuck else t("Deleted")), _RED
    if case.reported_by:
        return t("Reported"), _AMBER
    return (t("Flagged") if case.action else t("Reopened")), _AMBER


def _texts(t: Translate, file: CaseFile) -> str:
    telling = wording.telling(file.case.words)
    blocks = []
    for index, message in enumerate(distinct(file)[:_TEXTS_SHOWN]):
        text = inert(message.text, 200 if index else 1000, telling)
        lines = [f"> {line}" for line in text.splitlines()]
        if message.attachments:
            names = [
                inert_line(attachment.name, 40) or t("a linked picture")
                for attachment in message.attachments
            ]
            lines.append(f"📎 {wording.listed(names, 4)}")
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def _who(file: CaseFile) -> str:
    names = {message.author_id: message.author_name for message in file.messages}
    if len(names) == 1:
        return "".join(f"<@{user_id}> ({inert_line(name)})" for user_id, name in names.items())
    return wording.listed([f"<@{user_id}>" for user_id in names], 8)


def _where(t: Translate, file: CaseFile) -> str:
    first = file.messages[0]
    where = wording.listed([f"<#{channel_id}>" for channel_id in sorted(file.channel_ids)], 8)
    if first.live_ids:
        url = f"https://discord.com/channels/{file.case.guild_id}/{first.channel_id}/{first.live_ids[0]}"
        where += " · [{}]({})".format(t("Jump"), url)
    return f"{where}\n{wording.parts(t, first.parts)}".strip()


def _why(t: Translate, file: CaseFile, hidden: bool) -> str:
    case = file.case
    reasons = wording.checks(t, case.signals, details=not hidden)
    if case.reported_by:
        reasons.append(t("Reported by {member}", member=f"<@{case.reported_by}>"))
    lines = [" · ".join([*reasons, t("margin {margin:.1f}", margin=case.margin)])]
    if case.words and not hidden:
        lines.append(wording.weights(case.words))
    return "\n".join(lines)


def _ruling(t: Translate, file: CaseFile) -> list[str]:
    moderator = f"<@{file.case.resolved_by}>"
    if file.case.status == Status.CONFIRMED:
        return [t("Confirmed by {moderator}.", moderator=moderator)]
    if file.case.status == Status.REMOVED:
        return [t("Removed without teaching by {moderator}.", moderator=moderator)]
    if file.case.status == Status.OVERTURNED:
        return [t("Ruled not spam by {moderator}.", moderator=moderator)]
    if file.case.resolved_by:
        return [t("Removed by {moderator} before the appeal.", moderator=moderator)]
    return []


def _sanctions(t: Translate, file: CaseFile) -> list[str]:
    lines = []
    if given := [penalty.timeout_given for penalty in file.penalties if penalty.timeout_given]:
        until = f"<t:{int(max(given))}:f>"
        lines.append(
            t("Timed out until {time}.", time=until)
            if len(given) == 1
            else t("Timed out {count} members until {time}.", count=len(given), time=until)
        )
    for (wanted, error), count in Counter(
        (bool(p.timeout_wanted), p.error) for p in file.penalties if p.error
    ).items():
        failed = (
            t("⚠ The timeout failed for {count}.", count=count)
            if wanted
            else t("⚠ Could not lift the timeout for {count}.", count=count)
        )
        lines.append(f"{failed} {t(REASONS[error])}")
    if banned := sum(penalty.banned for penalty in file.penalties):
        lines.append(t("Banned: {count}.", count=banned))
    return lines
