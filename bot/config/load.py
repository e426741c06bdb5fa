"""Finding and reading the config file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dechaff.config.lists import read_text
from dechaff.config.mistakes import remedy
from dechaff.config.schema import Config, Folder
from dechaff.core.errors import DechaffError

DEFAULT_PATH = Path("config.toml")

_CAPITALISED_BOOLEAN = re.compile(r"(?im)=[ \t]*(?:true|false)[ \t]*(?=#|\r?$)")


def find_config(explicit: Path | None = None) -> Path | None:
    """The file that was asked for, else DECHAFF_CONFIG, else ./config.toml if there is one."""
    if named := explicit or os.environ.get("DECHAFF_CONFIG"):
        return Path(named)
    return DEFAULT_PATH if DEFAULT_PATH.exists() else None


def load_config(path: Path | None) -> Config:
    """Read a config, or raise one error that lists every mistake in it."""
    if path is None:
        return Config()
    mistakes: list[str] = []
    try:
        table = _lower_keys(_parse(path), "", mistakes)
    except RecursionError:
        raise DechaffError(f"{path} is nested far too deeply to be a config") from None
    if table.pop("files", None) is not None:
        mistakes.append("files: unknown key; config.example.toml lists the keys")
    folder = Folder(path.absolute().parent)
    config = _validate(table, folder, mistakes)
    if mistakes:
        count = "a mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        raise DechaffError("\n  ".join([f"{path} has {count}:", *mistakes]))
    files = dict.fromkeys([path.absolute(), *folder.files])
    return config.model_copy(update={"files": tuple(files)})


def _parse(path: Path) -> dict[str, Any]:
    text = _CAPITALISED_BOOLEAN.sub(lambda match: match[0].lower(), read_text(path))
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise DechaffError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, as in "
            """mode = "watch", and a Windows path single ones: 'C:\\bot\\dechaff.db'"""
        ) from None


def _lower_keys(table: dict[str, Any], prefix: str, mistakes: list[str]) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower()
        if key in lowered:
            mistakes.append(f"{prefix}{key}: given twice, in different letter case; keep one")
        is_table = isinstance(value, dict)
        lowered[key] = _lower_keys(value, f"{prefix}{key}.", mistakes) if is_table else value
    return lowered


def _validate(table: dict[str, Any], folder: Folder, mistakes: list[str]) -> Config:
    """Set each wrong key aside and try again, since one mistake can hide another."""
    while True:
        try:
            return Config.model_validate(table, context=folder)
        except ValidationError as failure:
            # A value that may be a word or a table fails as both: hear the form that was meant.
            errors = sorted(failure.errors(), key=_is_table_for_word)
        found: dict[tuple[str, ...], tuple[dict[str, Any], ErrorDetails]] = {}
        for error in errors:
            holder, keys = _find(table, error)
            found.setdefault(keys, (holder, error))
        for keys, (holder, error) in found.items():
            value = holder.pop(keys[-1])
            if error["type"] == "literal_error" and str(value) != str(value).lower():
                holder[keys[-1]] = str(value).lower()
            else:
                mistakes.append(f"{'.'.join(keys)}: {remedy(error)}")


def _is_table_for_word(error: ErrorDetails) -> bool:
    return error["type"] == "literal_error" and isinstance(error["input"], dict)


def _find(table: dict[str, Any], error: ErrorDetails) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The innermost table that holds what an error is about, and the keys that lead to it."""
    holder, keys = table, []
    value: Any = table
    for part in map(str, error["loc"]):
        if not isinstance(value, dict) or part not in value:
            break
        holder, value = value, value[part]
        keys.append(part)
    return holder, tuple(keys)
