"""/dechaff stats: a chart of what the filter did, with its figures in words."""

import io
import logging

import discord
from discord import app_commands

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, view_of
from dechaff.core.errors import DechaffError
from dechaff.locales import N_, Translate
from dechaff.media import Chart
from dechaff.service.stats import Outcomes, Stats, gather

log = logging.getLogger(__name__)

_PERIODS = (7, 30, 90)
_CATEGORIES_SHOWN = 8
_LANGUAGES = {"en": N_("English"), "zh": N_("Chinese"), "other": N_("Other")}


@app_commands.command(description="Chart what I screened, flagged and removed, and my mistakes")
@app_commands.describe(days="How far back to look; 30 if left out")
@attended(Need.MODERATOR)
async def stats(caller: Caller, days: app_commands.Range[int, 2, 90] = 30) -> None:
    await _show(caller, days)


@pressed("stats")
@attended(Need.MODERATOR)
async def change_period(caller: Caller, days: str) -> None:
    await _show(caller, int(days))


async def _show(caller: Caller, days: int) -> None:
    t, found = caller.t, await gather(caller.servers, caller.guild.id, days)
    categories = [(wording.category(t, name), each) for name, each in found.by_category.items()]
    languages = {t(_LANGUAGES[code]): each for code, each in found.by_language.items()}
    traditional = caller.interaction.locale == discord.Locale.taiwan_chinese
    chart, files = _chart(t, found, categories, languages, traditional), []
    try:
        files.append(discord.File(io.BytesIO(await caller.desk.painter.paint(chart)), "stats.png"))
    except (DechaffError, OSError) as error:  # the words say it all too
        log.warning("Could not draw a chart: %r", error)
    others = [period for period in _PERIODS if period != days]
    await caller.reply(
        "\n".join(_figures(t, found, categories, languages)),
        files=files,
        view=view_of(*(button(t("{count} days", count=each), "stats", each) for each in others)),
    )


def _chart(
    t: Translate,
    found: Stats,
    categories: list[tuple[str, Outcomes]],
    languages: dict[str, Outcomes],
    traditional: bool,
) -> Chart:
    def cases(of: Outcomes) -> tuple[int, int, int]:
        return of.flagged, of.removed, of.overturned

    def rate(of: Outcomes) -> tuple[float, str]:
        return of.overturned / max(1, of.reviewed), of.overturn_rate or t("none reviewed")

    return Chart(
        titles=(
            t("Messages screened"),
            t("Cases by day"),
            t("Cases by category"),
            t("Overturned, of those reviewed"),
        ),
        legend=(t("Flagged"), t("Removed"), t("Overturned")),
        days=[*found.days],
        screened=[found.screened[day] for day in found.days],
        by_day=[cases(found.by_day[day]) for day in found.days],
        by_category=[(name, cases(each)) for name, each in categories[:_CATEGORIES_SHOWN]],
        overturn_rates={name: rate(each) for name, each in languages.items()},
        traditional=traditional,
    )


def _figures(
    t: Translate,
    found: Stats,
    categories: list[tuple[str, Outcomes]],
    languages: dict[str, Outcomes],
) -> list[str]:
    lines = [
        t(
            "Messages screened in the last {days} days: **{count}**",
            days=len(found.days),
            count=f"{found.screened.total():,}",
        ),
        t("Cases: {counts}", counts=_counts(t, found.total)),
        *(f"- {name}: {_counts(t, each)}" for name, each in categories[:_CATEGORIES_SHOWN]),
        t("Missed by me and removed by moderators: {count}", count=f"{found.missed:,}"),
        "**" + t("Overturned, of those reviewed") + "**",
    ]
    for name, each in languages.items():
        lines.append(f"- {name}: " + (each.overturn_rate or t("none reviewed")))
    return [*lines, "-# " + t("A raid counts as one case. Days are in UTC.")]


def _counts(t: Translate, outcomes: Outcomes) -> str:
    return t(
        "{flagged} flagged, {removed} removed, {overturned} overturned",
        flagged=f"{outcomes.flagged:,}",
        removed=f"{outcomes.removed:,}",
        overturned=f"{outcomes.overturned:,}",
    )
