"""Turn a text into its plain form, by undoing each disguise that its shape allows."""

import re
import string
from functools import cache

import opencc

from dechaff.core.characters import HAN, KANA
from dechaff.core.spacing import join_han, join_spaced
from dechaff.core.spelling import (
    fill_stars,
    join_broken,
    read_digits,
    read_russian_digits,
    strip_markdown,
)
from dechaff.core.twins import fold_twins


def _classes(rest: str, **members: str) -> bytes:
    """A table that maps each byte to the name of its class."""
    named = {ord(member): ord(name) for name, group in members.items() for member in group}
    return bytes(named.get(byte, ord(rest)) for byte in range(256))


# A text's outline shows, by substring searches of some 50 ns, what cannot be in it.
_SINGLES = _classes("_", a=string.ascii_lowercase + string.digits)
_INSIDES = _classes("_", a=string.ascii_lowercase, d=string.digits + "@$", i="!", m="*_~|`", p="-.")
_SPACED = re.compile("_a_{1,6}a_{1,6}a_")
_CODED = re.compile("d(?:a|(?<=aad))|i(?<=ai)a")

_FOREIGN = re.compile(f"[À-\u1fff\u2c00-\u2dff{KANA}\ua000-\ud7ff]")
_HAN = re.compile(f"[{HAN}]")
_KANA = re.compile(f"[{KANA}]")
_LONE_HAN = re.compile(f"[^{HAN}][{HAN}][^{HAN}]{{1,3}}[{HAN}](?![{HAN}])")
_CYRILLIC = re.compile("[а-я]")
_OTHER_LETTER = re.compile(rf"[^\W\d_a-z{HAN}]")
_LATIN_WORD = re.compile("[a-z]{2,}")


@cache
def simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def normalise(text: str, marks: list[str]) -> tuple[str, str]:
    """Return the plain form and language of what `plain_characters` gave; add to `marks`."""
    if text.isascii():
        return _respell(text.lower(), marks, foreign=False), "en"
    foreign = bool(_FOREIGN.search(text))
    text = (fold_twins(text, marks) if foreign else text).lower()
    has_han = bool(_HAN.search(text))
    if has_han and _LONE_HAN.search(text):
        text = join_spaced(text, marks)
    text = _respell(text, marks, foreign)
    if foreign and _CYRILLIC.search(text):
        text = read_russian_digits(text, marks)
    mostly_han = has_han and not foreign and len(text.encode()) > 2 * len(text)
    language = "zh" if mostly_han else _language(text) if foreign or has_han else "en"
    if has_han and language != "other":  # Japanese has Han characters of its own
        text = simplifier().convert(join_han(text))
    return text, language


def _respell(text: str, marks: list[str], foreign: bool) -> str:
    encoded = f"  {text}  ".encode()
    singles = encoded.translate(_SINGLES).decode()
    if foreign or (singles.count("_a_") > 1 and _SPACED.search(singles)):
        text = join_spaced(text, marks)
        encoded = text.encode()
    insides = encoded.translate(_INSIDES).decode()
    if "m" in insides:
        if not text.isascii() or "ma" in insides:
            text = strip_markdown(text, marks)
        if "*" in text:
            text = fill_stars(text, marks)
    if "p" in insides and "apa" in insides:
        text = join_broken(text)
    if ("d" in insides or "i" in insides) and _CODED.search(insides):
        text = read_digits(text, marks)
    return text


def _language(text: str) -> str:
    han, other = len(_HAN.findall(text)), len(_OTHER_LETTER.findall(text))
    latin_words = len(_LATIN_WORD.findall(text))
    if han > max(2 * other, 4 * len(_KANA.findall(text)), latin_words / 2):
        return "zh"
    return "other" if other * 8 > latin_words else "en"
