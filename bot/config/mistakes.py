"""Turns pydantic's findings into sentences that name the key and suggest a mend."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from dechaff.config.schema import Config, Layer
from dechaff.core.errors import phrase

_ID_HINT = phrase("use a Discord ID: turn on Developer Mode, then right-click and Copy ID")
_HINTS = {
    "bool_parsing": phrase("use true or false"),
    "bool_type": phrase("use true or false"),
    "dict_type": "make it a [table] of keys",
    "finite_number": phrase("use a finite number, such as 2.5"),
    "float_parsing": phrase("use a number, such as 2.5"),
    "float_type": phrase("use a number, such as 2.5"),
    "frozen_set_type": "use a list, in square brackets",
    "int_from_float": phrase("use a whole number"),
    "int_parsing": phrase("use a whole number"),
    "int_type": phrase("use a whole number"),
    "model_type": "make it a [table] of keys",
    "string_too_short": "give a value, or remove the key",
    "string_type": "put it in quotes",
    "tuple_type": "use a list, in square brackets",
}


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word[:100], list(choices), n=1)
    return phrase("did you mean {word}?", word=close[0]) if close else ""


def with_guess(problem: str, word: str, choices: Iterable[str]) -> str:
    guess = did_you_mean(word, choices)
    return phrase("{problem}; {guess}", problem=problem, guess=guess) if guess else problem


def remedy(error: ErrorDetails) -> str:
    """Say what to write. A wrong value is never repeated here: it may hold a password."""
    kind, place = error["type"], error["loc"]
    if kind == "extra_forbidden":
        return f"unknown key; {_where_it_belongs(place)}"
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "literal_error":
        choices = re.findall("'(.*?)'", error["ctx"]["expected"])
        *others, last = (f'"{choice}"' for choice in choices)
        use = phrase("use {others} or {last}", others=", ".join(others), last=last)
        return with_guess(use, str(error["input"]), choices)
    key = next(str(part) for part in reversed(place) if isinstance(part, str))
    if kind != "frozen_set_type" and re.search(r"(_channel|_role)s?$|^\[key]$", key):
        return _ID_HINT
    match error.get("ctx"):
        case {"ge": bound}:
            return phrase("it should be greater than or equal to {bound:.15g}", bound=bound)
        case {"gt": bound}:
            return phrase("it should be greater than {bound:.15g}", bound=bound)
        case {"le": bound}:
            return phrase("it should be less than or equal to {bound:.15g}", bound=bound)
    return _HINTS.get(kind, error["msg"].replace("Input should", "it should"))


def _where_it_belongs(place: Sequence[int | str]) -> str:
    key = str(place[-1])
    if "token" in key.split("_"):
        return "the token belongs in the DISCORD_TOKEN environment variable, never in this file"
    homes = {
        "at the top of the file, above every [table]": _keys_at(()),
        "under [defaults] or [guilds.ID]": list(Layer.model_fields),
        "under [classifier]": _keys_at(("classifier",)),
    }
    for home, keys in homes.items():
        if key in keys:
            return f"it belongs {home}"
    return did_you_mean(key, _keys_at(place[:-1])) or "config.example.toml lists the keys"


def _keys_at(place: Sequence[int | str]) -> list[str]:
    kind: Any = Config
    for part in place:
        kind = kind.model_fields[part].annotation if _is_table(kind) else get_args(kind)[-1]
    return [key for key in kind.model_fields if key != "files"] if _is_table(kind) else []


def _is_table(kind: object) -> bool:
    return hasattr(kind, "model_fields") and isinstance(kind, type(BaseModel))
