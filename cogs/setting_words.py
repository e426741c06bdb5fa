"""Settings, their values and their sources, as moderators read them."""

from collections.abc import Set
from itertools import islice
from typing import Any, Literal, get_args, get_origin

from dechaff.cogs import wording
from dechaff.config import Resolved, Source
from dechaff.core.settings import CategoryRule, Moderation
from dechaff.locales import N_, Translate
from dechaff.service.settings import value_of

_LISTED = 6
_NAMES = {
    "mode": N_("Mode"),
    "level": N_("Level"),
    "log_channel": N_("Log channel"),
    "moderator_role": N_("Moderator role"),
    "language": N_("Language of cards and notices"),
    "paused": N_("Paused"),
    "notice": N_("Tell members what was removed"),
    "exempt": N_("Skip every message"),
    "exempt_roles": N_("Roles to skip"),
    "exempt_channels": N_("Channels to skip"),
    "allowed_domains": N_("Allowed domains"),
    "blocked_domains": N_("Blocked domains"),
    "allowed_invites": N_("Allowed invites"),
    "blocked_invites": N_("Blocked invites"),
    "flag_margin": N_("Margin to flag at"),
    "delete_margin": N_("Margin to remove at"),
    "trap_channels": N_("Trap channels, where any post is removed"),
    "strike_ladder": N_("Minutes of timeout for each strike"),
    "strike_days": N_("Days that a strike lasts"),
    "bursts": N_("Catch floods and raids"),
    "burst_timeout_minutes": N_("Minutes of timeout for a flood or raid"),
    "pictures": N_("Check pictures"),
    "brake": N_("Stop if many regulars' messages are removed"),
    "trust_bots": N_("Skip the server's bots"),
    "trust_webhooks": N_("Skip the server's webhooks"),
    "new_account_days": N_("Days that an account counts as new"),
    "new_member_days": N_("Days that a member counts as new"),
    "regular_days": N_("Days until a member is a regular"),
    "repetition": N_("Flag repetitive text"),
    "repetition_min_words": N_("Fewest words in repetitive text"),
    "repetition_min_variety": N_("Variety below which text is repetitive (0 to 1)"),
    "keep_days": N_("Days that a case keeps its text"),
    "fingerprint_days": N_("Days that a fingerprint lasts"),
    "strongest_action": N_("Strongest action"),
}
PLAIN_KEYS = tuple(key for key in _NAMES if key in Moderation.model_fields)  # most used first
CHOICES = {
    "watch": N_("Watch: report, but remove nothing"),
    "enforce": N_("Enforce: remove spam"),
    "relaxed": N_("Relaxed: fewest false alarms"),
    "balanced": N_("Balanced: right for most servers"),
    "strict": N_("Strict: fewest misses"),
    "auto": N_("the server's own"),
    "english": N_("English"),
    "simplified": N_("Simplified Chinese"),
    "traditional": N_("Traditional Chinese"),
    "true": N_("yes"),
    "false": N_("no"),
    "off": N_("no"),
    "channel": N_("in the channel"),
    "dm": N_("by direct message"),
    "allow": N_("allow"),
    "flag": N_("flag only"),
    "delete": N_("remove"),
}


def field_of(key: str) -> str:
    return key.rpartition(".")[2]


def _type_of(key: str) -> Any:
    return (CategoryRule if "." in key else Moderation).model_fields[field_of(key)].annotation


def is_list(key: str) -> bool:
    return get_origin(_type_of(key)) is frozenset


def points_to(key: str) -> str | None:
    """Return "channel" or "role" for a setting that holds their IDs."""
    kind = field_of(key).rpartition("_")[2].removesuffix("s")
    return kind if kind in ("channel", "role") else None


def mention(key: str, target_id: object) -> str:
    return f"<#{target_id}>" if points_to(key) == "channel" else f"<@&{target_id}>"


def choices(t: Translate, key: str) -> list[tuple[str, str]]:
    """Return the label and text of each value, for a setting that has only a few."""
    kind = _type_of(key)
    values = get_args(kind) if get_origin(kind) is Literal else ("true", "false") * (kind is bool)
    return [(t(CHOICES[value]), value) for value in values]


def name(t: Translate, key: str) -> str:
    """Plain text, as a picker needs."""
    label = t(_NAMES[field_of(key)])
    return f"{label} ({wording.category(t, key.split('.')[1])})" if "." in key else label


def shown(t: Translate, key: str, value: Any) -> str:
    if value is None:
        return t("set by the level") if key.endswith("_margin") else t("none")
    if isinstance(value, Set | tuple):
        some = sorted(islice(value, 1000)) if isinstance(value, Set) else value  # a file's 50,000
        more = f" +{len(value) - _LISTED:,}" if len(value) > _LISTED else ""
        return ", ".join(shown(t, key, each) for each in some[:_LISTED]) + more or t("none")
    if points_to(key):
        return mention(key, value)
    if choices(t, key):
        return t(CHOICES[str(value).lower()])
    return f"`{value[:60]}`" if isinstance(value, str) else f"{value:g}"


def place(t: Translate, scope: int) -> str:
    return f"<#{scope}>" if scope else t("the whole server")


def source(t: Translate, of: Source | None) -> str:
    if of is None or of.origin == "default":
        return t("default")
    if of.scope is None:
        return t("config file, for all servers")
    if of.origin == "file":
        return t("config file, for {place}", place=place(t, of.scope))
    return t("set in Discord, for {place}", place=place(t, of.scope))


def in_force(t: Translate, resolved: Resolved, key: str) -> str:
    """One line: a setting, its value, and where that came from."""
    value = shown(t, key, value_of(resolved.settings, key))
    return f"{name(t, key)}: **{value}** · {source(t, resolved.sources.get(key))}"


def fitted(lines: list[str], limit: int) -> str:
    """Join as many whole lines as fit, and count the rest."""
    room = limit - 10
    for index, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return "\n".join([*lines[:index], f"… +{len(lines) - index}"])
    return "\n".join(lines)
