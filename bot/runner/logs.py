"""Logging that can hold neither a member's text nor a secret."""

import logging
import traceback
from collections.abc import Iterator
from typing import Any

import discord


class _Discreet(logging.Formatter):
    def __init__(self, token: str) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%d %H:%M:%S")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        if record.name == "asyncio":  # it goes on to print the task, with its arguments and error
            record.msg, record.args = record.getMessage().partition("\n")[0].partition("(")[0], ()
        return super().format(record).replace(self._token, "[token]")

    def formatException(self, ei: Any) -> str:
        return describe(ei[1])


def describe(error: BaseException | None) -> str:
    """Say what was raised and where, without the error's own words, which can quote anything."""
    return "\nCaused by: ".join(map(_describe_one, _chain(error)))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _describe_one(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, discord.HTTPException):
        return f"{name}: HTTP {error.status}, Discord's code {error.code}"
    if isinstance(error, OSError) and error.errno:
        return f"{name}: errno {error.errno}"
    if isinstance(error, AttributeError | ImportError | NameError):  # these quote only code
        name = f"{name}: {error}"
    return f"{name}\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()


def log_to_stderr(token: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet(token))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in ("dechaff", "discord.gateway"):  # never DEBUG, at which discord.py logs each event
        logging.getLogger(name).setLevel(logging.INFO)
