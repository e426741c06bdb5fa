"""Read a message once, for every check."""

import re
from dataclasses import dataclass

from dechaff.core.characters import plain_characters
from dechaff.core.link_finder import LinkFinder
from dechaff.core.links import NO_RULES, Link, LinkRules
from dechaff.core.marks import add_marks, take_mentions
from dechaff.core.normalise import normalise

__all__ = ["NO_RULES", "Link", "LinkRules", "Reading", "read", "unfenced", "warm"]

_FENCE = re.compile(r"(?:^|(?<=\s))```[a-z]{1,10}\n|```")
_CODE_LINE = re.compile(r"^`{1,2}([^`]++)`{1,2}$", re.MULTILINE)
_MAY_HOLD_DOMAIN = re.compile(r"\.(?:[a-zA-Z]{2}|[)\]]| com| gg)")


@dataclass(slots=True)
class Reading:
    raw: str
    plain: str  # lower case, Simplified, undisguised, without links or Discord's IDs
    words: list[str]  # `plain`, split at spaces
    links: tuple[Link, ...]  # without those that the server allows
    marks: tuple[str, ...]  # feature names, such as "mention:mass"
    language: str  # "en", "zh" or "other"


def read(text: str, rules: LinkRules = NO_RULES) -> Reading:
    """Any text can be read, in time that grows with its length. Cheap tests guard each step."""
    marks: list[str] = []
    seen, finder = _as_seen(text, rules, marks)
    plain, language = normalise(seen, marks)
    if marks and _may_hold_domain(plain):
        finder = finder or LinkFinder(rules)
        plain = finder.take_bare(plain)
    add_marks(plain, language, marks)
    links = tuple(dict.fromkeys(finder.links)) if finder else ()
    names = tuple(dict.fromkeys(marks)) if marks else ()
    return Reading(text, plain, plain.split(), links, names, language)


def unfenced(text: str) -> str:
    """Take off code formatting, which is so common in honest posts that it would hide an advert."""
    return _CODE_LINE.sub(r"\1", _FENCE.sub(" ", text)).strip()


def warm() -> None:
    """Load every table now, so that no message has to wait for one."""
    read("frее n1tro 遊戲 https://example.com")


def _as_seen(text: str, rules: LinkRules, marks: list[str]) -> tuple[str, LinkFinder | None]:
    """The text in ordinary characters, without its IDs and links, and what found the links."""
    finder = None
    seen = unfenced(text) if "`" in text else text
    if "<" in seen:
        seen = take_mentions(seen, marks)
    # Before any folding, which would turn an imitation into the real host.
    if ":" in seen and ("/" in seen or "\\" in seen):
        finder = LinkFinder(rules)
        seen = finder.take_written(seen)
    if not (seen.isascii() and seen.isprintable()):
        seen = plain_characters(seen, marks)
    if _may_hold_domain(seen):
        finder = finder or LinkFinder(rules)
        seen = finder.take_bare(seen)
    return seen, finder


def _may_hold_domain(text: str) -> bool:
    if "." in text and _MAY_HOLD_DOMAIN.search(text):
        return True
    return "dot" in text or "点com" in text or "(点)" in text
