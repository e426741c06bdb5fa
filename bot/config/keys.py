"""One setting at a time, as it is typed in Discord and stored."""

import re
from typing import Any, get_args, get_origin

from pydantic import JsonValue, ValidationError

from dechaff.config.mistakes import did_you_mean, remedy
from dechaff.config.schema import Config, Layer, unwanted_category
from dechaff.core.errors import DechaffError
from dechaff.core.settings import CategoryRule, Moderation

SETTING_KEYS = tuple(key for key in Moderation.model_fields if key != "categories")
CATEGORY_KEYS = tuple(CategoryRule.model_fields)  # each follows `categories.NAME.`
MAX_TYPED_CHARACTERS = 6_000  # the most that a command's option holds

_NOTHING = ("none", "无", "無")


def setting_key(text: str) -> str:
    """Return a key's one spelling, or refuse a key that cannot be set from Discord."""
    key = text.strip().lower()
    match key.split("."):
        case [field] if field in SETTING_KEYS:
            return key
        case ["categories", name, field] if field in CATEGORY_KEYS:
            try:
                return f"categories.{unwanted_category(name)}.{field}"
            except ValueError as error:
                raise DechaffError(str(error)) from None
        case ["categories", *_]:
            raise DechaffError(f"write categories.NAME. and one of {', '.join(CATEGORY_KEYS)}")
        case [field, *_] if field in Config.model_fields or field in Layer.model_fields:
            if field not in SETTING_KEYS:
                raise DechaffError(f"{field} can only be set in the config file")
    guess = did_you_mean(key, SETTING_KEYS)
    raise DechaffError(f"{text[:40]!r} is no setting" + (f"; {guess}" if guess else ""))


def single_layer(key: str, value: object) -> Layer:
    """Validate one value under a plain or dotted key."""
    for part in reversed(key.split(".")):
        value = {part: value}
    return Layer.model_validate(value)


def parse_setting(key: str, text: str) -> JsonValue:
    """Validate what a moderator typed, and return it as it is stored."""
    key = setting_key(key)
    if len(text) > MAX_TYPED_CHARACTERS:
        raise DechaffError(f"{key}: use at most {MAX_TYPED_CHARACTERS:,} characters")
    try:
        value: Any = single_layer(key, _typed_value(key, text)).given[key]
    except ValidationError as failure:
        raise DechaffError(f"{key}: {remedy(failure.errors()[0])}") from None
    if isinstance(value, frozenset):
        value = sorted(value)
    return list(value) if isinstance(value, tuple) else value


def _typed_value(key: str, text: str) -> object:
    field = key.rpartition(".")[2]
    kind = (CategoryRule if "." in key else Moderation).model_fields[field].annotation
    mention = r"<@&(\d+)>" if "_role" in field else r"<#(\d+)>"
    text = re.sub(mention, r" \1 ", text).strip()
    is_nothing = text.lower() in _NOTHING
    if get_origin(kind) in (frozenset, tuple):
        return [] if is_nothing else re.findall(r"""[^\s,，、;\[\]"']+""", text)
    return None if is_nothing and type(None) in get_args(kind) else text.lower()
