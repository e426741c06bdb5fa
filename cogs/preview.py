"""A preview of a new level or margin, in words."""

from dechaff.cogs import setting_words as words
from dechaff.cogs.caller import Caller
from dechaff.cogs.setting_guard import chain_at
from dechaff.locales import Translate
from dechaff.service.preview import Preview, Tally, preview, proposed
from dechaff.service.settings import Values, value_of

_FEW_CASES, _LITTLE_CHAT = 20, 200


async def preview_lines(caller: Caller, scope: int, values: Values) -> list[str]:
    t, server, chain = caller.t, caller.server, chain_at(caller, scope)
    sides = server.resolve(chain).settings, proposed(server, chain, scope, values)
    lines = [t("**Preview** for {place}. Nothing has changed yet.", place=words.place(t, scope))]
    for key in values:
        before, after = (words.shown(t, key, value_of(side, key)) for side in sides)
        lines.append(f"{words.name(t, key)}: {before} → **{after}**")
    found = await preview(caller.servers, server, scope, values)
    lines += ["", *_findings(t, found)]
    if "level" in values and (sides[1].flag_margin, sides[1].delete_margin) != (None, None):
        lines.append(t("A margin is set here, and it outranks the level."))
    if found.lessons_used:
        lines.append(
            "-# "
            + t(
                "Messages that are lessons were scored with only {count} other lessons, so the "
                "real filter knows more.",
                count=found.lessons_used,
            )
        )
    return lines


def _findings(t: Translate, found: Preview) -> list[str]:
    unwanted, innocent, chat = found.unwanted, found.innocent, found.chat
    if not (unwanted.size or innocent.size or chat.size):
        return [t("There are no reviewed cases or recent messages here to try it on yet.")]
    caught = unwanted.caught[1] - unwanted.caught[0]
    wrong = sum(tally.removed[1] - tally.removed[0] for tally in (innocent, chat))
    headline = (
        t("{count} fewer caught", count=-caught)
        if caught < 0
        else t("{count} more caught", count=caught),
        t("{count} fewer wrongly removed", count=-wrong)
        if wrong < 0
        else t("{count} more wrongly removed", count=wrong),
    )
    lines = [
        "**" + ", ".join(headline) + "**",
        _counts(t, t("Confirmed cases: {count}", count=unwanted.size), unwanted),
        _counts(t, t("Overturned cases: {count}", count=innocent.size), innocent),
        _counts(t, t("Recent chat messages: {count}", count=chat.size), chat),
        "-# " + t("As enforce mode would act, with each message scored without its own lesson."),
    ]
    if unwanted.size + innocent.size < _FEW_CASES or chat.size < _LITTLE_CHAT:
        lines.append("-# " + t("That is a small sample: take it as a hint."))
    return lines


def _counts(t: Translate, heading: str, tally: Tally) -> str:
    if not tally.size:
        return heading
    caught, removed = ("{} → {}".format(*pair) for pair in (tally.caught, tally.removed))
    counts = t("flagged or removed {caught}, removed {removed}", caught=caught, removed=removed)
    return f"{heading} · {counts}"
