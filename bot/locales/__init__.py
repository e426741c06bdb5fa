"""Translations of everything that the bot says in Discord."""

from functools import cache
from importlib.resources import files

from babel.messages.pofile import read_po

CATALOGUES = {"zh-CN": "zh_CN.po", "zh-TW": "zh_TW.po"}


def N_(message: str) -> str:
    """Mark a message for translation later, where its reader is known."""
    return message


class Translate:
    """Call as `t("Taught as {category}.", category=name)`. English is the key."""

    def __init__(self, messages: dict[str, str]) -> None:
        self.messages = messages

    def __call__(self, message: str, /, **values: object) -> str:
        return self.messages.get(message, message).format(**values)


@cache
def translator(locale: str) -> Translate:
    """Return the translations for one of Discord's locales; English for those we lack."""
    if locale not in CATALOGUES:
        return Translate({})
    with (files(__name__) / CATALOGUES[locale]).open("rb") as source:
        return Translate(
            {
                str(entry.id): str(entry.string)
                for entry in read_po(source)
                if entry.id and entry.string
            }
        )
