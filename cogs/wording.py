"""The detector's terms, as moderators read them."""

from collections.abc import Iterable, Sequence

from dechaff.cogs.inert import inert_line
from dechaff.core.verdict import Signal
from dechaff.locales import N_, Translate
from dechaff.service.cautions import Caution

LEARNING_IS_OFF = N_(
    "-# Learning from members' messages is off. Whoever runs the bot can turn it on "
    "with `learn_from_members = true` in its config; `/dechaff teach` always works."
)
_CATEGORIES = {
    "normal": N_("normal"),
    "scam": N_("scam"),
    "spam": N_("spam"),
    "gambling": N_("gambling"),
    "adult": N_("adult"),
    "abuse": N_("abuse"),
}
_CHECKS = {
    "classifier": N_("Its wording"),
    "copy": N_("A copy of a message that moderators ruled on"),
    "picture": N_("A picture that moderators ruled on"),
    "repetition": N_("The same words over and over"),
    "blocked_link": N_("A blocked link"),
    "hidden_link": N_("A link that hides where it leads"),
    "lookalike_link": N_("A link made to look like a known site"),
    "trap": N_("Posted in a trap channel"),
    "spread": N_("The same post in several channels"),
    "flood": N_("A flood of messages"),
    "campaign": N_("The same post from many accounts"),
}
_PARTS = {
    "forward": N_("forwarded"),
    "embed": N_("in an embed"),
    "preview": N_("with a link preview"),
    "poll": N_("in a poll"),
    "component": N_("in components"),
    "title": N_("thread title"),
    "file": N_("with a file's name"),
    "attachment": N_("with text read from an attachment"),
    "app": N_("through an app that they installed"),
    "edited": N_("edited since"),
    "gone": N_("deleted since"),
}


def _named(t: Translate, names: dict[str, str], code: str) -> str:
    """A code that has no name here, such as one that a later release stored, stands for itself."""
    return t(names[code]) if code in names else code


def category(t: Translate, name: str) -> str:
    """Plain text, as a picker needs. Names hold no markup but for underscores."""
    return _named(t, _CATEGORIES, name)


def checks(t: Translate, signals: Iterable[Signal], *, details: bool = True) -> list[str]:
    return [
        _named(t, _CHECKS, signal.check)
        + (f": {inert_line(signal.detail)}" if details and signal.check.endswith("_link") else "")
        for signal in signals
    ]


def parts(t: Translate, names: Iterable[str]) -> str:
    return ", ".join(_named(t, _PARTS, name) for name in names)


def telling(words: Sequence[tuple[str, float]]) -> list[str]:
    """Return the words to mark in a quoted message."""
    return [word for word, weight in words[:6] if weight > 0]


def weights(words: Sequence[tuple[str, float]], most: int = 6) -> str:
    return " · ".join(f"{inert_line(word, 40)} {weight:+.1f}" for word, weight in words[:most])


def cautions(t: Translate, caution: Caution) -> list[str]:
    lines = []
    if caution.contradicts:
        lines.append(
            t("Lessons much like it that say the opposite: {count}.", count=caution.contradicts)
        )
    if caution.suspect_chat:
        lines.append(
            t(
                "It would make {count} of your regulars' last {sample} messages suspect.",
                count=caution.suspect_chat,
                sample=caution.sample_size,
            )
        )
    if caution.everyday:
        lines.append(t("It is an everyday phrase, which others will say in good faith."))
    return lines


def listed(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f" +{len(items) - most}" if len(items) > most else "")
