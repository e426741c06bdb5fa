"""From a margin, the other checks' signals and the settings to one action."""

from collections.abc import Sequence

from dechaff.core.post import Standing
from dechaff.core.settings import CategoryRule, Moderation
from dechaff.core.verdict import Action, Signal, Thresholds

# Benefit of the doubt, as a share of the distance from flagging to deleting.
_LEEWAY = {
    Standing.STRANGER: 0.0,
    Standing.MEMBER: 0.1,
    Standing.REGULAR: 0.25,
    Standing.MODERATOR: 0.25,
}
_NO_RULE = CategoryRule.model_construct()
_CORROBORATING = {"repetition", "hidden_link", "lookalike_link"}
_DAY = 86_400


def standing(account_age: float, member_for: float, settings: Moderation) -> Standing:
    if (
        account_age < settings.new_account_days * _DAY
        or member_for < settings.new_member_days * _DAY
    ):
        return Standing.STRANGER
    return Standing.REGULAR if member_for >= settings.regular_days * _DAY else Standing.MEMBER


def strongest_action(settings: Moderation, category: str) -> Action:
    return Action[settings.categories.get(category, _NO_RULE).strongest_action.upper()]


def thresholds(
    level: Thresholds, rise: float, settings: Moderation, category: str, author: Standing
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


def by_margin(margin: float, limits: Thresholds, strongest: Action) -> Action:
    if margin < limits.flag:
        return Action.ALLOW
    return min(Action.DELETE if margin >= limits.delete else Action.FLAG, strongest)


def decide(signals: Sequence[Signal], suspect: bool, mass_mention: bool) -> Action:
    """Take the strongest signal. One that only flags deletes when other evidence agrees."""
    if (suspect or mass_mention) and any(signal.check in _CORROBORATING for signal in signals):
        return Action.DELETE
    return max((signal.action for signal in signals), default=Action.ALLOW)
