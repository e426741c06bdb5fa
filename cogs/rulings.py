"""The buttons that rule on a case, and those that follow from a ruling."""

from typing import Any

import discord

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.cards import outcome
from dechaff.cogs.controls import button, picker, view_of
from dechaff.core.lesson import NORMAL, category_name
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.locales import Translate
from dechaff.media import Pictures
from dechaff.service import review
from dechaff.service.review import Ruling
from dechaff.store import cases
from dechaff.store.records import CaseFile, Status


async def open_case(caller: Caller, case_id: int | str) -> CaseFile:
    """Return a case, if the caller may read every channel that it touches."""
    t = caller.t
    async with caller.servers.db.read() as db:
        file = await cases.open_file(db, caller.guild.id, int(case_id))
    if file is None or not file.messages:
        raise Refusal(t("The text has expired or been erased."))
    if await caller.readable(file.channel_ids) != file.channel_ids:
        raise Refusal(t("That case is from a channel that you cannot read."))
    return file


async def carried_out(caller: Caller, file: CaseFile) -> CaseFile:
    await caller.desk.enforcer.resume(caller.guild, file.case.id)
    return await open_case(caller, file.case.id)


def onward(t: Translate, position: str) -> list[discord.ui.Button[Any]]:
    return (
        [button(t("Next case"), "queue", position, style=discord.ButtonStyle.primary)]
        if position
        else []
    )


async def rule(
    caller: Caller, file: CaseFile, status: Status, label: str, position: str = ""
) -> None:
    t = caller.t
    pictures = await _fingerprints(caller, file) if status == Status.CONFIRMED else ()
    ruling = await review.resolve(caller.servers, file, status, label, caller.member.id, pictures)
    if ruling is None:
        first = (await open_case(caller, file.case.id)).case.resolved_by
        text = t("{moderator} has already dealt with this case.", moderator=f"<@{first}>")
        await caller.reply(text, view=view_of(*onward(t, position)))
        return
    timed_out = any(penalty.timeout_given for penalty in file.penalties)
    file = await carried_out(caller, file)
    lines = outcome(t, file)
    here = (file.case.id, position)
    buttons = [*onward(t, position), button(t("Undo"), "reopen", *here, status)]
    if status == Status.OVERTURNED and file.penalties:
        lifted = timed_out and not any(penalty.timeout_given for penalty in file.penalties)
        lines.append(
            t("The strike is cleared and the timeout lifted.")
            if lifted
            else t("The strike is cleared.")
        )
    lines += _lesson_lines(caller, ruling, status, label)
    if ruling.held_back:
        buttons.append(button(t("Teach anyway"), "teach_case", *here))
    if status == Status.CONFIRMED and (copies := await _copies(caller, file, pictures)):
        buttons.append(
            button(
                t("Remove {count} recent copies", count=len(copies)),
                "copies",
                *here,
                style=discord.ButtonStyle.danger,
            )
        )
    await caller.reply("\n".join(lines), view=view_of(*buttons))


def _lesson_lines(caller: Caller, ruling: Ruling, status: Status, label: str) -> list[str]:
    t, lines = caller.t, []
    if ruling.learned:
        lines.append(t("Learned as **{category}**.", category=wording.category(t, label)))
    elif ruling.held_back:
        lines += [t("⚠ Not learned yet."), *wording.cautions(t, ruling.held_back)]
    if ruling.fingerprints:
        lines.append(
            t("The same message will be allowed from now on.")
            if label == NORMAL
            else t("Its copies will get the same treatment until the fingerprint expires.")
        )
    if status == Status.REMOVED:
        lines.append(t("Nothing was learned."))
    elif not caller.servers.config.learn_from_members:
        lines.append(
            t(
                "-# Learning from members' messages is off. Whoever runs the bot can turn it on "
                "with `learn_from_members = true` in its config; `/dechaff teach` always works."
            )
        )
    return lines


async def _fingerprints(caller: Caller, file: CaseFile) -> tuple[bytes, ...]:
    message = file.messages[0]
    pictures = [attachment for attachment in message.attachments if attachment.is_picture]
    if not pictures:
        return ()
    async with caller.servers.db.read() as db:
        kept = {
            message.attachments[position].url: data
            for position, data in (await cases.kept_files(db, message)).items()
        }

    async def fetch(url: str, max_bytes: int) -> bytes | None:
        return kept.get(url) or await caller.desk.downloader.fetch(url, max_bytes)

    looker = Pictures(fetch, ocr=False)
    try:
        return (await looker.look(pictures)).fingerprints
    finally:
        await looker.close()


async def _copies(caller: Caller, file: CaseFile, pictures: tuple[bytes, ...]) -> list[Post]:
    server, filed = caller.server, {message.id for message in file.messages}
    first = file.messages[0]
    outline = sketch(read(first.text, server.rules_in(first.channel_id).links))
    found = [
        post
        for post in server.detector.bursts.copies_of(outline, pictures)
        if post.id not in filed and post.standing != Standing.MODERATOR
    ]
    async with caller.servers.db.read() as db:
        gone = await cases.removed_ids(db, server.id, [post.id for post in found])
    readable = await caller.readable(post.channel_id for post in found)
    return [post for post in found if post.channel_id in readable and post.id not in gone]


@pressed("confirm")
@attended(Need.MODERATOR)
async def confirm(caller: Caller, case_id: str, position: str, label: str = "") -> None:
    file = await open_case(caller, case_id)
    await rule(caller, file, Status.CONFIRMED, category_name(label or file.case.category), position)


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
    await caller.reply(
        t("Confirm it as which category?"),
        view=view_of(
            picker(t("Category"), options, "confirm", case_id, position), *onward(t, position)
        ),
    )


@pressed("reopen")
@attended(Need.MODERATOR)
async def undo(caller: Caller, case_id: str, position: str, status: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    if not await review.reopen(caller.servers, file, Status(status), caller.member.id):
        raise Refusal(t("That ruling no longer stands."))
    lines = [
        t("Undone, with its lesson and fingerprints. The case is open again."),
        *outcome(t, await carried_out(caller, file)),
    ]
    await caller.reply("\n".join(lines), view=view_of(*onward(t, position)))


@pressed("teach_case")
@attended(Need.MODERATOR)
async def teach_anyway(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    if not await review.teach_anyway(caller.servers, file, caller.member.id):
        raise Refusal(t("That ruling no longer stands."))
    await caller.reply(
        t("Learned as **{category}**.", category=wording.category(t, file.case.label or NORMAL)),
        view=view_of(
            *onward(t, position), button(t("Undo"), "reopen", case_id, position, file.case.status)
        ),
    )


@pressed("copies")
@attended(Need.MODERATOR)
async def remove_copies(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    copies = await _copies(caller, file, await _fingerprints(caller, file))
    if not await review.remove_copies(caller.servers, file, copies, caller.member.id):
        raise Refusal(t("That ruling no longer stands."))
    await caller.reply(
        "\n".join(outcome(t, await carried_out(caller, file))),
        view=view_of(
            *onward(t, position), button(t("Undo"), "reopen", case_id, position, file.case.status)
        ),
    )
