"""Explaining a verdict: the words, the checks and the nearest lessons."""

import io
from collections.abc import Sequence
from pathlib import PurePath

import discord

from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.cards import removed_pictures
from dechaff.cogs.case_replies import back, open_case
from dechaff.cogs.controls import view_of
from dechaff.cogs.inert import inert, inert_line
from dechaff.core.lesson import text_key
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.core.verdict import Action, Signal
from dechaff.locales import N_, Translate
from dechaff.service.marking import distinct
from dechaff.store import cases, lessons, marks, tables

_WOULD = {Action.ALLOW: N_("Allow"), Action.FLAG: N_("Flag"), Action.DELETE: N_("Delete")}
_MAX_TEXT = 4000
_MAX_TRIED = 20


async def explanation(
    caller: Caller, post: Post, at_the_time: Sequence[Signal] = ()
) -> discord.Embed:
    """Say what the detector makes of a post now. `at_the_time` adds what only its case knows."""
    t, detector = caller.t, caller.server.detector
    rules = caller.server.rules_in(post.channel_id)
    verdict, explained = detector.judge(post, rules), detector.explain(post.text, rules)
    telling = wording.telling(explained.words) if verdict.margin > 0 else []
    embed = discord.Embed(
        title=f"{t(_WOULD[verdict.action])} · {wording.category(t, verdict.category)}",
        description=f">>> {inert(post.text, 1000, telling)}" if post.text.strip() else None,
    )
    limits = verdict.thresholds
    margin = t(
        "{margin:.1f} (flags at {flag:.1f}, deletes at {delete:.1f})",
        margin=verdict.margin,
        flag=limits.flag,
        delete=limits.delete,
    )
    if not detector.model.score(read(post.text, rules.links)).actionable:
        margin += "\n" + t("There is too little evidence to act on its wording.")
    if detector.known.approves(post.text):
        margin += "\n" + t("Moderators have approved this very message.")
    shares = sorted(explained.percentages.items(), key=lambda share: -share[1])[:4]
    signals = {signal.check: signal for signal in (*at_the_time, *verdict.signals)}.values()
    fields = {
        t("Margin"): margin,
        t("Likelihood"): " · ".join(
            f"{wording.category(t, name)} {share:.0f}%" for name, share in shares if share >= 0.5
        ),
        t("Words (+ speaks against it)"): wording.weights(explained.words, 10),
        t("Checks"): "\n".join(wording.checks(t, signals)),
        t("Nearest lessons"): "\n".join(await _nearest(caller, post.text)),
        t("Fingerprints"): "\n".join(
            await _fingerprints(caller, [signal.detail for signal in signals])
        ),
    }
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value[:1024], inline=False)
    footer = [t("As I would judge it now, in enforce mode.")]
    if rules.settings.paused or rules.settings.exempt:
        footer.append(t("This channel is paused or exempt, so I do nothing here."))
    elif post.standing == Standing.MODERATOR:
        footer.append(t("Its author is a moderator, so I leave it alone."))
    embed.set_footer(text=" ".join(footer))
    return embed


def credit(t: Translate, label: str, by: int | None, at: float) -> str:
    return t(
        "**{category}**, from {moderator} {when}",
        category=wording.category(t, label),
        moderator=f"<@{by}>" if by else t("the command line"),
        when=f"<t:{int(at)}:R>",
    )


async def _nearest(caller: Caller, text: str) -> list[str]:
    outline = sketch(read(text))
    near = caller.server.detector.known.lessons.nearest(outline) if outline else []
    keys = dict.fromkeys([text_key(text), *(key for key, _ in near)])
    async with caller.servers.db.read() as db:
        stored = await lessons.by_key(db, caller.guild.id, keys)
    found = [stored[key] for key in keys if key in stored][:3]
    readable = await caller.readable(lesson.channel_id for lesson in found if lesson.channel_id)
    t = caller.t
    return [
        f"{credit(t, lesson.label, lesson.taught_by, lesson.taught_at)}\n> "
        + (
            t("From a channel that you cannot read.")
            if lesson.channel_id and lesson.channel_id not in readable
            else inert_line(lesson.text, 200)
        )
        for lesson in found
    ]


async def _fingerprints(caller: Caller, keys: list[str]) -> list[str]:
    async with caller.servers.db.read() as db:
        found = await marks.load(db, caller.guild.id, tables.marks.c.key.in_(keys))
    t = caller.t
    return [
        credit(t, mark.label, mark.marked_by, mark.marked_at)
        + " · "
        + t("Case {id}", id=mark.case_id)
        for mark in found
    ]


@pressed("why")
@attended(Need.MODERATOR)
async def why(caller: Caller, case_id: str, position: str) -> None:
    file = await open_case(caller, case_id)
    first = file.messages[0]
    embed = await explanation(
        caller, Post(first.text, channel_id=first.channel_id), file.case.signals
    )
    await caller.reply(embed=embed, view=view_of(*back(caller.t, position)))


@pressed("text")
@attended(Need.MODERATOR)
async def show_text(caller: Caller, case_id: str, position: str) -> None:
    t, file = caller.t, await open_case(caller, case_id)
    messages = distinct(file)
    shown = "\n\n".join(
        f"<@{message.author_id}> <#{message.channel_id}>\n{inert(message.text, _MAX_TEXT)}"
        for message in messages[:100]
    )
    embed, whole = discord.Embed(description=shown), []
    if len(shown) > _MAX_TEXT or len(messages) > 100 or shown.endswith("…"):
        embed.description = inert(messages[0].text, _MAX_TEXT)
        texts = "\n\n".join(f"{message.author_name}:\n{message.text}" for message in messages)
        whole = [discord.File(io.BytesIO(texts.encode()), f"case-{case_id}.txt")]
    if file.case.words:
        embed.add_field(
            name=t("Words (+ speaks against it)"), value=wording.weights(file.case.words)
        )
    if file.case.appeal:
        embed.add_field(name=t("Appeal"), value=inert(file.case.appeal) or "…", inline=False)
    await caller.reply(embed=embed, files=whole, view=view_of(*back(t, position)))


@pressed("pictures")
@attended(Need.MODERATOR)
async def show_pictures(caller: Caller, case_id: str, position: str) -> None:
    """Nobody can rule on a picture that they cannot see. A spoiler, since it may be foul."""
    t, file = caller.t, await open_case(caller, case_id)
    for message in removed_pictures(file)[:_MAX_TRIED]:
        async with caller.servers.db.read() as db:
            kept = await cases.kept_files(db, message)
        pictures = [
            discord.File(io.BytesIO(kept[place]), f"{place}{_suffix(each.name)}", spoiler=True)
            for place, each in enumerate(message.attachments)
            if each.is_picture and place in kept
        ]
        if pictures:
            heading = f"<@{message.author_id}> <#{message.channel_id}>"
            await caller.reply(heading, files=pictures[:10], view=view_of(*back(t, position)))
            return
    raise Refusal(t("I could not keep its pictures."))


def _suffix(name: str) -> str:
    """Discord shows a file as a picture by its name, which must not make it anything else."""
    suffix = PurePath(name).suffix.lower()
    return suffix if suffix in (".jpg", ".jpeg", ".gif", ".webp", ".avif") else ".png"
