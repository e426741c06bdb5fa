"""Read a message once, for every check."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

import opencc

from dechaff.core.links import NO_RULES, Link, LinkRules, take_links

__all__ = ["NO_RULES", "Link", "LinkRules", "Reading", "read", "warm"]


class Reading(NamedTuple):
    raw: str
    plain: str
    words: list[str]
    links: tuple[Link, ...]
    marks: tuple[str, ...]
    language: str


@cache
def _converter() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def warm() -> None:
    _converter()


def read(text: str, rules: LinkRules = NO_RULES) -> Reading:
    plain, links = take_links(unicodedata.normalize("NFKC", text), rules)
    plain = re.sub(r"<(?:@[!&]?|#|a?:\w+:)\d+>|[\ud800-\udfff\0]", " ", plain).lower()
    language = "en" if plain.isascii() else "zh" if re.search("[一-鿿]", plain) else "other"
    if language == "zh":
        plain = _converter().convert(plain)
    marks = ("mention:everyone",) if "@everyone" in plain else ()
    return Reading(text, plain, plain.split(), links, marks, language)
