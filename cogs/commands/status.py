"""/dechaff status: the health check, and what is in force and why."""

import discord
from discord import app_commands

from dechaff.cogs import health, wording
from dechaff.cogs import setting_words as words
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.setting_guard import categories, chain_at
from dechaff.config import Resolved
from dechaff.core.budget import BUDGETS
from dechaff.core.detector import Rules
from dechaff.core.policy import strongest_action
from dechaff.core.post import Standing
from dechaff.core.reading import read
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action
from dechaff.service.settings import own_scopes
from dechaff.store import tallies, tuning

BLANK_STREAK = 5
_ALWAYS_SHOWN = ("mode", "level", "log_channel", "moderator_role")
_PROBED_LESSONS = 5


@app_commands.command(description="Check that I can do my job, and see the settings in force")
@app_commands.describe(channel="A channel or category; leave it out for the whole server")
@attended(Need.MODERATOR)
async def status(caller: Caller, channel: discord.abc.GuildChannel | None = None) -> None:
    await _show(caller, channel.id if channel else 0)


@pressed("status")
@attended(Need.MODERATOR)
async def check_again(caller: Caller, scope: str) -> None:
    await _show(caller, int(scope))


@pressed("all_settings")
@attended(Need.MODERATOR)
async def all_settings(caller: Caller, scope: str) -> None:
    t, resolved = caller.t, caller.server.resolve(chain_at(caller, int(scope)))
    keys = dict.fromkeys([*words.PLAIN_KEYS, *resolved.sources])
    lines = [t("For {place}:", place=words.place(t, int(scope)))]
    lines += [words.in_force(t, resolved, key) for key in keys]
    embed = discord.Embed(title=t("All settings"), description=words.fitted(lines, 4096))
    embed.set_footer(text=t("Change one with /dechaff set."))
    await caller.reply(embed=embed, view=view_of(button(t("Back"), "status", scope)))


async def _show(caller: Caller, scope: int) -> None:
    t, resolved = caller.t, caller.server.resolve(chain_at(caller, scope))
    found = await health.checkup(caller.guild, caller.server)
    faults = [*_own_faults(caller), *(each.text(t) for each in found if not each.harmless)]
    checkup = [f"⚠ {fault}" for fault in faults] or [t("✓ I found nothing to mend.")]
    checkup += [f"-# {each.text(t)}" for each in found if each.harmless]
    embed = discord.Embed(
        title=t("Status"),
        description=words.fitted([_state(caller, scope, resolved.settings), "", *checkup], 2700),
        colour=discord.Colour.orange() if faults else discord.Colour.green(),
    )
    for name, lines in (
        (t("Thresholds"), _thresholds(caller, resolved.settings)),
        (t("Lessons and cases"), await _evidence(caller)),
        (t("Settings"), _settings(caller, scope, resolved)),
    ):
        embed.add_field(name=name, value=words.fitted(lines, 1024), inline=False)
    await caller.reply(
        embed=embed,
        view=view_of(
            button(t("Check again"), "status", scope),
            button(t("All settings"), "all_settings", scope),
            button(t("Set up"), "setup"),
        ),
    )


def _state(caller: Caller, scope: int, settings: Moderation) -> str:
    t, where = caller.t, words.place(caller.t, scope)
    if settings.paused and not caller.server.rules().settings.paused:
        return t("**Paused** in {place}. `/dechaff unset` starts me again there.", place=where)
    if settings.paused:
        return t("**Paused** in {place}. `/dechaff resume` starts me again.", place=where)
    if caller.server.rules(chain_at(caller, scope)).settings.exempt:
        return t("**Exempt**: I skip every message in {place}.", place=where)
    if caller.server.braked:
        return t(
            "**The brake is on**: I was removing regulars' messages, so now I only watch. Check "
            "`/dechaff review`, then choose a mode in `/dechaff setup`."
        )
    if settings.mode == "watch":
        return t("**Watching** {place}: I report spam, and remove nothing.", place=where)
    return t("**Enforcing** in {place}: I remove spam.", place=where)


def _own_faults(caller: Caller) -> list[str]:
    t, server, desk = caller.t, caller.server, caller.desk
    faults = []
    if not desk.bot.intents.message_content or server.blank_streak >= BLANK_STREAK:
        faults.append(
            t(
                "Messages reach me without their text. Whoever runs the bot must turn on the "
                "Message Content intent, in the Developer Portal and in any host bot's code."
            )
        )
    if desk.pictures.shed or desk.counts["shed"]:
        faults.append(
            t(
                "Since I started, I was too busy for {pictures} picture checks and {messages} "
                "messages, over all my servers. If that grows, I need a faster machine.",
                pictures=desk.pictures.shed,
                messages=desk.counts["shed"],
            )
        )
    return faults


def _thresholds(caller: Caller, settings: Moderation) -> list[str]:
    t, detector = caller.t, caller.server.detector
    rules: dict[str, list[str]] = {}
    for category in categories(caller):
        rules.setdefault(_rule(caller, settings, category), []).append(category)
    lines = [
        wording.listed([wording.category(t, name) for name in names], 6) + f": {rule}"
        for rule, names in rules.items()
    ]
    level = detector.model.thresholds(settings.level)
    raised = []
    for category in ("spam", "abuse"):
        if rise := detector.budget.rise(settings.level, category, level):
            raised.append(
                t(
                    "Raised by {rise} for {category}, to keep false alarms within {budget} of "
                    "your regulars' chat.",
                    rise=f"{rise:.2g}",
                    category=wording.category(t, category),
                    budget=f"{BUDGETS[settings.level]:.1%}",
                )
            )
    note = "-# " + t("Margins for a newcomer. Regulars get more benefit of the doubt.")
    return [*raised, *lines, note]


def _rule(caller: Caller, settings: Moderation, category: str) -> str:
    t, limits = (
        caller.t,
        caller.server.detector.thresholds(Rules(settings), category, Standing.STRANGER),
    )
    flag, delete = (f"{margin:.3g}" for margin in limits)
    return {
        Action.ALLOW: t("allowed"),
        Action.FLAG: t("flag at {flag}, never remove", flag=flag),
        Action.DELETE: t("flag at {flag}, remove at {delete}", flag=flag, delete=delete),
    }[strongest_action(settings, category)]


async def _evidence(caller: Caller) -> list[str]:
    t, detector, config = caller.t, caller.server.detector, caller.servers.config
    async with caller.servers.db.read() as db:
        waiting = await tallies.open_cases(db, caller.guild.id)
        probes = await tuning.latest_lessons(db, caller.guild.id, _PROBED_LESSONS)
    counts = +detector.known.label_counts
    by_label = [f"{wording.category(t, label)} {count:,}" for label, count in counts.most_common()]
    lines = [
        t("Open cases: **{count}**", count=f"{waiting:,}")
        + (" · " + t("`/dechaff review`") if waiting else ""),
        t("Lessons: **{count}**", count=f"{counts.total():,}")
        + (f" ({wording.listed(by_label, 6)})" if counts else ""),
    ]
    if config.classifier.starter:
        lines.append(t("I also know the examples that I came with."))
    elif not any(detector.model.score(read(each.text)).actionable for each in probes.values()):
        lines.append(
            t(
                "⚠ Too few lessons to act on wording. Teach both unwanted and normal examples "
                "with `/dechaff teach`."
            )
        )
    lines.append(
        t("Learning from members' messages is **on** (`learn_from_members`).")
        if config.learn_from_members
        else t("Learning from members' messages is **off** (`learn_from_members` in the config).")
    )
    return lines


def _settings(caller: Caller, scope: int, resolved: Resolved) -> list[str]:
    t = caller.t
    changed = [key for key, source in resolved.sources.items() if source.origin != "default"]
    lines = [words.in_force(t, resolved, key) for key in dict.fromkeys([*_ALWAYS_SHOWN, *changed])]
    own = [f"<#{each}>" for each in own_scopes(caller.server) if caller.guild.get_channel(each)]
    if own and not scope:
        names = wording.listed(own, 8)
        lines.insert(len(_ALWAYS_SHOWN), t("With settings of their own: {names}", names=names))
    return lines
