"""Translations of everything that the bot says in Discord."""

from functools import cache
from importlib.resources import files

from babel.messages.pofile import read_po

from dechaff.core.errors import Phrase

CATALOGUES = {"zh-CN": "zh_CN.po", "zh-TW": "zh_TW.po"}

Key = tuple[str | None, str]  # an entry's msgctxt, and its English


def N_(message: str) -> str:
    """Mark a message for translation later, where its reader is known."""
    return message


class Translate:
    """Call as `t("Taught as {category}.", category=name)`. English is the key."""

    def __init__(self, messages: dict[Key, str]) -> None:
        self.messages = messages

    def __call__(self, message: str, /, **values: object) -> str:
        return self.messages.get((None, message), message).format(**values)

    def reason(self, error: Exception) -> str:
        """An error's message; in English unless it was worded with `phrase`."""
        return str(self._reworded(str(error)))

    def _reworded(self, value: object) -> object:
        if not isinstance(value, Phrase):
            return value
        parts = {name: self._reworded(part) for name, part in value.values.items()}
        return self(value.template, **parts)


@cache
def translator(locale: str) -> Translate:
    """Return the translations for one of Discord's locales; English for those we lack."""
    if locale not in CATALOGUES:
        return Translate({})
    with (files(__name__) / CATALOGUES[locale]).open("rb") as source:
        return Translate(
            {
                (entry.context, str(entry.id)): str(entry.string)
                for entry in read_po(source)
                if entry.id and entry.string
            }
        )


def load_catalogues() -> None:
    """Parsing is slow, so do this in a thread before anyone speaks."""
    for locale in CATALOGUES:
        translator(locale)
