"""From a margin, the other checks' signals and the settings to one action."""

import re
from collections.abc import Sequence

from dechaff.core.lesson import NORMAL
from dechaff.core.marks import MASS_MENTIONS
from dechaff.core.post import Standing
from dechaff.core.reading import Reading
from dechaff.core.settings import DAY, CategoryRule, Moderation
from dechaff.core.verdict import Action, Signal, Thresholds, Verdict

# Benefit of the doubt, as a share of the distance from flagging to deleting.
_LEEWAY = {
    Standing.STRANGER: 0.0,
    Standing.MEMBER: 0.1,
    Standing.REGULAR: 0.25,
    Standing.MODERATOR: 0.25,
}
_NO_RULE = CategoryRule.model_construct()
_NAMES_A_SCAM = re.compile(r"\b(?:scam|phish|fake|hacked|malware|virus)|骗|盗号|钓鱼|假的|病毒")
_URGES_CAUTION = re.compile(
    r"\b(?:careful|beware|watch out|heads up|psa|is (?:this|it) a|(?:it.?s|this is|that.?s) a scam"
    r"|(?:don.?t|do not|never) (?:click|open|fall|trust|download|scan))\b"
    r"|小心|当心|注意|警惕|谨防|是骗|(?:别|勿|不要)(?:点|信|相信|加|上当|扫)"
)


def standing(account_age: float, member_for: float, settings: Moderation) -> Standing:
    if account_age < settings.new_account_days * DAY or member_for < settings.new_member_days * DAY:
        return Standing.STRANGER
    return Standing.REGULAR if member_for >= settings.regular_days * DAY else Standing.MEMBER


def strongest_action(settings: Moderation, category: str) -> Action:
    return Action[settings.categories.get(category, _NO_RULE).strongest_action.upper()]


def thresholds(
    settings: Moderation, level: Thresholds, rise: float, category: str, author: Standing
) -> Thresholds:
    """An explicit margin means what it says: neither the rise nor standing moves it."""
    rule = settings.categories.get(category, _NO_RULE)
    flag = settings.flag_margin if rule.flag_margin is None else rule.flag_margin
    delete = settings.delete_margin if rule.delete_margin is None else rule.delete_margin
    shift = rise + _LEEWAY[author] * (level.delete - level.flag)
    if delete is None:
        flag = level.flag + shift if flag is None else flag
        delete = level.delete + shift
    elif flag is None:
        flag = min(level.flag + shift, delete)
    return Thresholds(flag, max(flag, delete))


def most_for_wording(settings: Moderation, category: str, plain: str) -> Action:
    """A warning has to use the scam's own words, so its wording alone never gets it deleted."""
    strongest = strongest_action(settings, category)
    warns = _NAMES_A_SCAM.search(plain) and _URGES_CAUTION.search(plain)
    return min(strongest, Action.FLAG) if warns else strongest


def by_margin(margin: float, limits: Thresholds, strongest: Action) -> Action:
    if margin < limits.flag:
        return Action.ALLOW
    return min(Action.DELETE if margin >= limits.delete else Action.FLAG, strongest)


def category_of(first: Signal, by_wording: str) -> str:
    """Name an unwanted message's category, also where its wording was not the reason."""
    if first.check in ("classifier", "copy") and by_wording != NORMAL:
        return by_wording
    return "scam" if first.check in ("hidden_link", "lookalike_link") else "spam"


def decide(
    signals: Sequence[Signal], settings: Moderation, category: str, reading: Reading
) -> Action:
    """Take the strongest signal. One that only flags deletes when other evidence agrees.

    A look-alike link is not one of those, since people also post it to warn each other.
    """
    checks = {signal.check for signal in signals}
    worded = (
        "classifier" in checks
        and most_for_wording(settings, category, reading.plain) == Action.DELETE
    )
    shouted = not MASS_MENTIONS.isdisjoint(reading.marks)
    if ("repetition" in checks and (worded or shouted)) or ("hidden_link" in checks and worded):
        return Action.DELETE
    return max(signal.action for signal in signals)


def is_suspect(verdict: Verdict, settings: Moderation, reading: Reading) -> bool:
    """Say whether repeating this message would be evidence enough to delete it."""
    found = any(signal.check != "repetition" for signal in verdict.signals)
    return found and most_for_wording(settings, verdict.category, reading.plain) == Action.DELETE
