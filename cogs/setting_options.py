"""The `setting` and `value` options: what is suggested, and how what was typed is read."""

from collections.abc import Iterable
from typing import Any

from dechaff.cogs import setting_words as words
from dechaff.cogs import wording
from dechaff.cogs.caller import Caller, Need, Refusal
from dechaff.cogs.places import Channel
from dechaff.cogs.setting_guard import categories, chain_at
from dechaff.cogs.suggestions import suggesting
from dechaff.config import CATEGORY_KEYS, parse_setting, setting_key
from dechaff.service import settings

Option = tuple[str, str]  # a label and its value


def chosen_key(caller: Caller, typed: str) -> str:
    """Discord sends a suggestion's label, not its value, once the option has been edited."""
    return setting_key(dict(_keys(caller)).get(typed.strip(), typed))


def chosen_value(caller: Caller, key: str, typed: str) -> Any:
    """Read a value, which may be a suggestion's label or the name of a channel or role."""
    wanted = typed.strip().lower().lstrip("#@")
    named = [value for label, value in _values(caller, key) if label.lower().lstrip("#@") == wanted]
    if words.points_to(key) and len(named) != 1 and not _is_ids(typed):
        raise Refusal(caller.t("I cannot tell which you mean. Pick it from the list as you type."))
    return parse_setting(key, named[0] if len(named) == 1 else typed)


def _is_ids(typed: str) -> bool:
    return typed.strip().lower() == "none" or not typed.strip("0123456789<#@&>, ")


def _keys(caller: Caller) -> list[Option]:
    dotted = (f"categories.{name}.{key}" for key in CATEGORY_KEYS for name in categories(caller))
    return [(words.name(caller.t, key), key) for key in (*words.PLAIN_KEYS, *dotted)]


def _values(caller: Caller, key: str) -> list[Option]:
    guild = caller.guild
    if words.points_to(key) == "role":
        roles = (role for role in reversed(guild.roles) if not role.is_default())
        return [(f"@{role.name}", str(role.id)) for role in roles]
    if words.points_to(key) == "channel":
        return [
            (f"#{channel.name}", str(channel.id))
            for channel in sorted(guild.channels, key=lambda channel: channel.position)
            if channel.permissions_for(caller.member).view_channel
            and (key == "exempt_channels" or isinstance(channel, Channel))
        ]
    return words.choices(caller.t, key)


def entry_options(caller: Caller, scope: int, key: str) -> list[Option]:
    """Return what a list holds. A channel that is gone or hidden goes by its ID."""
    labels = {value: label for label, value in _values(caller, key)}
    held = map(str, sorted(settings.entries(caller.server, chain_at(caller, scope), key)))
    return [(labels.get(entry, entry), entry) for entry in held if len(entry) <= 100]


def _like(options: Iterable[Option], typed: str) -> list[Option]:
    wanted = typed.lower().split()
    return [each for each in options if all(word in " ".join(each).lower() for word in wanted)]


def _filled_key(caller: Caller) -> str:
    return chosen_key(caller, caller.interaction.namespace.setting or "")


@suggesting(Need.MODERATOR)
async def any_setting(caller: Caller, typed: str) -> list[Option]:
    return _like(_keys(caller), typed)


@suggesting(Need.MODERATOR)
async def changed_settings(caller: Caller, typed: str) -> list[Option]:
    """Those set from Discord come first; lists follow, since one entry can be taken off."""
    changed = {key for given in caller.server.overrides.values() for key in given}
    keys = [*sorted(changed & {key for _, key in _keys(caller)})]
    keys += [key for key in words.PLAIN_KEYS if words.is_list(key) and key not in changed]
    return _like(((words.name(caller.t, key), key) for key in keys), typed)


@suggesting(Need.MODERATOR)
async def possible_values(caller: Caller, typed: str) -> list[Option]:
    return _like(_values(caller, _filled_key(caller)), typed)


@suggesting(Need.MODERATOR)
async def listed_entries(caller: Caller, typed: str) -> list[Option]:
    key, channel = _filled_key(caller), caller.interaction.namespace.channel
    scope = channel.id if channel else 0
    return _like(entry_options(caller, scope, key), typed) if words.is_list(key) else []


@suggesting(Need.MODERATOR)
async def unwanted_categories(caller: Caller, typed: str) -> list[Option]:
    return _like(((wording.category(caller.t, name), name) for name in categories(caller)), typed)
