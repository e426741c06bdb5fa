"""/dechaff rollback: take back one moderator's lessons since a time."""

import discord
from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, picker, view_of
from dechaff.cogs.inert import inert_line
from dechaff.cogs.lesson_replies import confirm, effects
from dechaff.locales import N_
from dechaff.service import teaching
from dechaff.store.retention import RECORD_DAYS

_HOURS = {
    N_("The last hour"): 1,
    N_("The last 6 hours"): 6,
    N_("The last day"): 24,
    N_("The last 3 days"): 72,
    N_("The last week"): 168,
    N_("The last 30 days"): 720,
    N_("As far back as I can"): RECORD_DAYS * 24,
}
_EXAMPLES, _CANDIDATES = 4, 100


@app_commands.command(description="Take back one moderator's lessons. Shows what it will do first")
@app_commands.describe(moderator="Whose lessons", since="How far back; a day unless you say")
@app_commands.choices(
    since=[app_commands.Choice(name=name, value=hours) for name, hours in _HOURS.items()]
)
@attended(Need.MODERATOR)
async def rollback(caller: Caller, moderator: discord.User, since: int = 24) -> None:
    await _preview(caller, moderator.id, since)


@pressed("rollback_since")
@attended(Need.MODERATOR)
async def choose_time(caller: Caller, moderator: str, hours: str) -> None:
    await _preview(caller, int(moderator), int(hours))


async def _preview(caller: Caller, moderator: int, hours: int) -> None:
    t, since = caller.t, int(caller.servers.clock()) - hours * 3600
    async with caller.servers.db.read() as db:
        _, edits, marks = await teaching.plan_rollback(db, caller.guild.id, moderator, since)
    periods = [(t(name), str(length)) for name, length in _HOURS.items()]
    view = view_of(picker(t("How far back?"), periods, "rollback_since", moderator))
    who, when = f"<@{moderator}>", f"<t:{since}:f>"
    if not (edits or marks):
        text = t("{moderator} has nothing to roll back since {time}.", moderator=who, time=when)
        await caller.reply(text, view=view)
        return
    lines = [
        t("Rolling back {moderator} to {time} would have this effect:", moderator=who, time=when),
        *effects(t, edits, len(marks)),
    ]
    touched = [lesson for edit in edits[:_CANDIDATES] if (lesson := edit.before or edit.after)]
    readable = await caller.readable(lesson.channel_id for lesson in touched if lesson.channel_id)
    examples = [lesson for lesson in touched if lesson.channel_id in {None, *readable}]
    lines += (
        f"> **{wording.category(t, lesson.label)}** {inert_line(lesson.text[:500], 120)}"
        for lesson in examples[:_EXAMPLES]
    )
    danger = discord.ButtonStyle.danger
    view.add_item(button(t("Roll back"), "rollback", moderator, since, style=danger))
    await caller.reply("\n".join([*lines, t("Nothing has changed yet.")]), view=view)


@pressed("rollback")
@attended(Need.MODERATOR)
async def roll_back(caller: Caller, moderator: str, since: str) -> None:
    t = caller.t
    taught = await teaching.roll_back(
        caller.servers, caller.guild.id, caller.member.id, int(moderator), int(since)
    )
    lines = effects(t, taught.edits, len(taught.fingerprints))
    heading = t("Rolled back.") if lines else t("Nothing was left to roll back.")
    await confirm(caller, taught, [heading, *lines])
