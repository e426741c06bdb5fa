"""One setting at a time, as it is typed in Discord and stored."""

import re
from typing import Any, get_args, get_origin

from pydantic import JsonValue, ValidationError

from dechaff.config.mistakes import remedy, with_guess
from dechaff.config.schema import Config, Layer, unwanted_category
from dechaff.core.errors import DechaffError, phrase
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
            raise DechaffError(
                phrase("write categories.NAME. and one of {keys}", keys=", ".join(CATEGORY_KEYS))
            )
        case [field, *_] if field in Config.model_fields or field in Layer.model_fields:
            if field not in SETTING_KEYS:
                raise DechaffError(phrase("{key} can only be set in the config file", key=field))
    problem = phrase("{text!r} is no setting", text=text[:40])
    raise DechaffError(with_guess(problem, key, SETTING_KEYS))


def single_layer(key: str, value: object) -> Layer:
    """Validate one value under a plain or dotted key."""
    for part in reversed(key.split(".")):
        value = {part: value}
    return Layer.model_validate(value)


def parse_setting(key: str, text: str) -> JsonValue:
    """Validate what a moderator typed, and return it as it is stored."""
    key = setting_key(key)
    if len(text) > MAX_TYPED_CHARACTERS:
        raise DechaffError(
            phrase("{key}: use at most {most:,} characters", key=key, most=MAX_TYPED_CHARACTERS)
        )
    try:
        value: Any = single_layer(key, _typed_value(key, text)).given[key]
    except ValidationError as failure:
        mend = remedy(failure.errors()[0])
        raise DechaffError(phrase("{key}: {remedy}", key=key, remedy=mend)) from None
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
