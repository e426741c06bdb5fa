"""The Time out and Ban buttons. The bot does only what the moderator could do by hand."""

from contextlib import suppress

import discord

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.cards import outcome
from dechaff.cogs.case_replies import back, carried_out, dealt_with, open_case
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.places import CALL_FAILED, find_member, server_language
from dechaff.locales import N_
from dechaff.service import sanctions
from dechaff.store.records import CaseFile, Status

_DURATIONS = {10: N_("10 minutes"), 60: N_("1 hour"), 1440: N_("1 day"), 10080: N_("1 week")}


async def _case_to_time_out(caller: Caller, case_id: str) -> CaseFile:
    if not caller.member.guild_permissions.moderate_members:
        raise Refusal(caller.t("That needs the Timeout Members permission."))
    return await open_case(caller, case_id)


async def _case_to_ban(caller: Caller, case_id: str) -> CaseFile:
    t = caller.t
    if not caller.member.guild_permissions.ban_members:
        raise Refusal(t("That needs the Ban Members permission."))
    if not caller.guild.me.guild_permissions.ban_members:
        raise Refusal(
            t("I lack Ban Members. Give it to my role, or ban from the member's profile.")
        )
    return await open_case(caller, case_id)


def _outranks(member: discord.Member, other: discord.Member | None) -> bool:
    owner_id = member.guild.owner_id
    if other is None:
        return True
    return other.id != owner_id and (member.id == owner_id or member.top_role > other.top_role)


async def _within_reach(caller: Caller, file: CaseFile) -> list[int]:
    reach = []
    for user_id in file.author_ids:
        member = await find_member(caller.guild, user_id)
        if _outranks(caller.member, member) and _outranks(caller.guild.me, member):
            reach.append(user_id)
    if not reach:
        raise Refusal(caller.t("Your role and mine must both be above theirs."))
    return reach


def _refuse_if_cleared(caller: Caller, file: CaseFile) -> None:
    """The question may have sat on one moderator's screen while another ruled."""
    if file.case.status == Status.OVERTURNED:
        raise Refusal(dealt_with(caller.t, file))


def _authors(file: CaseFile) -> str:
    return wording.listed([f"<@{user_id}>" for user_id in file.author_ids], 20)


@pressed("durations")
@attended(Need.MODERATOR)
async def choose_duration(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await _case_to_time_out(caller, case_id)
    options = [(t(name), str(minutes)) for minutes, name in _DURATIONS.items()]
    if any(penalty.timeout_given for penalty in file.penalties):
        options.append((t("Lift the timeout"), "0"))
    await caller.reply(
        t("Time out {members} for how long?", members=_authors(file)),
        view=view_of(
            picker(t("Duration"), options, "timeout", case_id, position), *back(t, position)
        ),
    )


@pressed("timeout")
@attended(Need.MODERATOR)
async def time_out(caller: Caller, case_id: str, position: str, minutes: str) -> None:
    t, file = caller.t, await _case_to_time_out(caller, case_id)
    if int(minutes):
        _refuse_if_cleared(caller, file)
    await sanctions.time_out(
        caller.servers, file.case, await _within_reach(caller, file), int(minutes), caller.member.id
    )
    file = await carried_out(caller, file)
    lines, buttons = outcome(t, file), back(t, position)
    if int(minutes):
        buttons.append(button(t("Undo"), "timeout", case_id, position, 0))
    elif not any(penalty.timeout_given for penalty in file.penalties):
        lines.append(t("The timeout is lifted."))
    await caller.reply("\n".join(lines), view=view_of(*buttons))


@pressed("ask_ban")
@attended(Need.MODERATOR)
async def ask_ban(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await _case_to_ban(caller, case_id)
    count = len(file.author_ids)
    confirm = button(
        t("Ban {count}", count=count),
        "ban",
        case_id,
        position,
        count,
        style=discord.ButtonStyle.danger,
    )
    await caller.reply(
        t("Ban {members}? Their other messages stay.", members=_authors(file)),
        view=view_of(confirm, *back(t, position)),
    )


@pressed("ban")
@attended(Need.MODERATOR)
async def ban(caller: Caller, case_id: str, position: str, count: str) -> None:
    t, file = caller.t, await _case_to_ban(caller, case_id)
    _refuse_if_cleared(caller, file)
    if len(file.author_ids) != int(count):
        raise Refusal(
            t(
                "More members have joined this case since you were asked. Press Ban on its card "
                "again."
            )
        )
    done = await _set_bans(caller, file, await _within_reach(caller, file), banned=True)
    lines = [t("Banned: {count}.", count=done)]
    if done < len(file.author_ids):
        lines.append(
            t("⚠ Not banned: {count}. Check the role order.", count=len(file.author_ids) - done)
        )
    await caller.reply(
        "\n".join(lines),
        view=view_of(*back(t, position), button(t("Undo"), "unban", case_id, position)),
    )


@pressed("unban")
@attended(Need.MODERATOR)
async def unban(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await _case_to_ban(caller, case_id)
    banned = [penalty.user_id for penalty in file.penalties if penalty.banned]
    done = await _set_bans(caller, file, banned, banned=False)
    await caller.reply(
        t("Unbanned: {count}. They need a new invite.", count=done),
        view=view_of(*back(t, position)),
    )


async def _set_bans(caller: Caller, file: CaseFile, user_ids: list[int], *, banned: bool) -> int:
    guild, done, t = caller.guild, [], server_language(caller.servers, caller.guild)
    reason = t("dechaff case {id}, by {moderator}", id=file.case.id, moderator=caller.member.name)
    for user in map(discord.Object, user_ids):
        with suppress(*CALL_FAILED):  # the reply counts only those that went through
            await (
                guild.ban(user, reason=reason, delete_message_seconds=0)
                if banned
                else guild.unban(user, reason=reason)
            )
            done.append(user.id)
    await sanctions.record_bans(caller.servers, file.case, done, banned, caller.member.id)
    caller.desk.board.refresh(guild, [file.case.id])
    return len(done)
