"""The buttons that rule on a case, and those that follow from a ruling."""

import asyncio
from functools import partial
from typing import Any

import discord

from dechaff.cogs import access, wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.cards import outcome, retry_button
from dechaff.cogs.case_replies import back, carried_out, dealt_with, onward, open_case
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.likenesses import picture_prints, recent_copies
from dechaff.cogs.places import find_member
from dechaff.cogs.revisit import revisit
from dechaff.core.lesson import NORMAL, category_name
from dechaff.locales import Translate
from dechaff.service import review
from dechaff.service.review import Ruling
from dechaff.store.records import CaseFile, Status

_MAX_LOOKUPS = 20  # more authors than this in one case are a raid


async def rule(
    caller: Caller,
    file: CaseFile,
    status: Status,
    label: str,
    position: str = "",
    standing: Status = Status.OPEN,
) -> None:
    t = caller.t
    if status != Status.OVERTURNED:
        await revisit(caller, file)
    pictures = await picture_prints(caller, file) if status == Status.CONFIRMED else ()
    spared = await _staff_among(caller, file) if status != Status.OVERTURNED else ()
    ruling = await review.resolve(
        caller.servers,
        file,
        status,
        label,
        caller.member.id,
        pictures,
        standing=standing,
        spared=spared,
    )
    if ruling is None:
        text = dealt_with(t, await open_case(caller, file.case.id))
        await caller.reply(text, view=view_of(*onward(t, position)))
        return
    timed_out = any(penalty.timeout_given for penalty in file.penalties)
    file = await carried_out(caller, file)
    lines = outcome(t, file)
    if status == Status.OVERTURNED:
        lines += _reprieve_lines(t, file, timed_out)
    lines += _lesson_lines(caller, ruling, status, label)
    buttons = await _follow_ups(caller, file, position, pictures)
    if ruling.held_back:
        buttons.append(button(t("Teach anyway"), "teach_case", file.case.id, position))
    await caller.reply("\n".join(lines), view=view_of(*buttons))


async def _follow_ups(
    caller: Caller, file: CaseFile, position: str, pictures: tuple[bytes, ...]
) -> list[discord.ui.Button[Any]]:
    t, here = caller.t, (file.case.id, position)
    buttons = [*onward(t, position), button(t("Undo"), "reopen", *here, file.case.status)]
    if file.case.status == Status.CONFIRMED:
        buttons.append(button(t("Change category"), "categories", *here))
        if copies := await recent_copies(caller, file, pictures):
            label = t("Remove recent copies ({count})", count=len(copies))
            buttons.append(button(label, "copies", *here, style=discord.ButtonStyle.danger))
    return buttons + retry_button(t, file, position)


async def _staff_among(caller: Caller, file: CaseFile) -> list[int]:
    """Or any moderator could time out another, by marking their messages up the ladder."""
    if caller.server.rules_in(file.case.channel_id).settings.mode != "enforce":
        return []
    punished = {penalty.user_id for penalty in file.penalties if penalty.automatic}
    asked = [user_id for user_id in file.author_ids if user_id not in punished][:_MAX_LOOKUPS]
    members = await asyncio.gather(*(find_member(caller.guild, user_id) for user_id in asked))
    settings = caller.server.rules().settings
    return [member.id for member in members if member and access.is_moderator(member, settings)]


def _reprieve_lines(t: Translate, file: CaseFile, timed_out: bool) -> list[str]:
    lines = []
    if timed_out and not any(penalty.timeout_given for penalty in file.penalties):
        lines.append(t("The strike is cleared and the timeout lifted."))
    elif any(penalty.strike_until for penalty in file.penalties):
        lines.append(t("The strike is cleared."))
    if any(signal.check in ("blocked_link", "trap") for signal in file.case.signals):
        lines.append(
            t("⚠ A block list or trap channel still applies. `/dechaff unset` changes those.")
        )
    return lines


def _lesson_lines(caller: Caller, ruling: Ruling, status: Status, label: str) -> list[str]:
    t, lines = caller.t, []
    if ruling.learned:
        lines.append(t("Learned as **{category}**.", category=wording.category(t, label)))
    elif ruling.held_back:
        lines += [t("⚠ Not learned yet."), *wording.cautions(t, ruling.held_back)]
    if ruling.fingerprints:
        lines.append(
            t("The same message is allowed until its fingerprint expires.")
            if label == NORMAL
            else t("Its copies will get the same treatment until the fingerprint expires.")
        )
    if status == Status.REMOVED:
        lines.append(t("Nothing was learned."))
    elif not caller.servers.config.learn_from_members:
        lines.append(t(wording.LEARNING_IS_OFF))
    return lines


@pressed("confirm")
@attended(Need.MODERATOR)
async def confirm(caller: Caller, case_id: str, position: str, label: str = "") -> None:
    file = await open_case(caller, case_id)
    await rule(caller, file, Status.CONFIRMED, category_name(label or file.case.category), position)


@pressed("recategorise")
@attended(Need.MODERATOR)
async def recategorise(caller: Caller, case_id: str, position: str, label: str) -> None:
    file = await open_case(caller, case_id)
    await rule(caller, file, Status.CONFIRMED, category_name(label), position, Status.CONFIRMED)


@pressed("overturn")
@attended(Need.MODERATOR)
async def overturn(caller: Caller, case_id: str, position: str) -> None:
    await rule(caller, await open_case(caller, case_id), Status.OVERTURNED, NORMAL, position)


@pressed("remove")
@attended(Need.MODERATOR)
async def remove(caller: Caller, case_id: str, position: str) -> None:
    file = await open_case(caller, case_id)
    await rule(caller, file, Status.REMOVED, file.case.category, position)


@pressed("categories")
@attended(Need.MODERATOR)
async def choose_category(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    names = dict.fromkeys([file.case.category, *caller.server.detector.model.categories])
    options = [(wording.category(t, name), name) for name in names if name != NORMAL]
    verb, leave = (
        ("recategorise", onward) if file.case.status == Status.CONFIRMED else ("confirm", back)
    )
    await caller.reply(
        t("Confirm it as which category?"),
        view=view_of(picker(t("Category"), options, verb, case_id, position), *leave(t, position)),
    )


@pressed("reopen")
@attended(Need.MODERATOR)
async def undo(caller: Caller, case_id: str, position: str, status: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    pictures_of = partial(picture_prints, caller)
    if not await review.reopen(caller.servers, file, Status(status), caller.member.id, pictures_of):
        raise Refusal(t("That ruling no longer stands."))
    file = await carried_out(caller, file)
    lines = [
        t("Undone, with its lesson and fingerprints. The case is open again."),
        *outcome(t, file),
    ]
    if any(message.condemned and not message.present for message in file.messages):
        lines.append(t("What I removed myself stays removed. “Not spam” puts it back."))
    await caller.reply("\n".join(lines), view=view_of(*back(t, position)))


@pressed("retry")
@attended(Need.MODERATOR)
async def try_again(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    await review.retry(caller.servers, file.case, caller.member.id)
    file = await carried_out(caller, file)
    buttons = [*back(t, position), *retry_button(t, file, position)]
    await caller.reply("\n".join(outcome(t, file)), view=view_of(*buttons))


@pressed("teach_case")
@attended(Need.MODERATOR)
async def teach_anyway(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    if not await review.teach_anyway(caller.servers, file, caller.member.id):
        raise Refusal(t("That ruling no longer stands."))
    await caller.reply(
        t("Learned as **{category}**.", category=wording.category(t, file.case.label or NORMAL)),
        view=view_of(
            *await _follow_ups(caller, file, position, await picture_prints(caller, file))
        ),
    )


@pressed("copies")
@attended(Need.MODERATOR)
async def remove_copies(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    copies = await recent_copies(caller, file, await picture_prints(caller, file))
    if not await review.remove_copies(caller.servers, file, copies, caller.member.id):
        raise Refusal(t("That ruling no longer stands."))
    await caller.reply(
        "\n".join(outcome(t, await carried_out(caller, file))),
        view=view_of(
            *onward(t, position), button(t("Undo"), "reopen", case_id, position, file.case.status)
        ),
    )
