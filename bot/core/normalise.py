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
_SINGLES = _classes("_", a=string.ascii_lowercase + string.digits, q="'")
_INSIDES = _classes("_", a=string.ascii_lowercase, d=string.digits + "@$!", m="*_~|`", p="-./")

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
    language = _language(text) if foreign else "zh" if has_han else "en"
    if has_han and language != "other":  # Japanese has Han characters of its own
        text = simplifier().convert(join_han(text))
    return text, language


def _respell(text: str, marks: list[str], foreign: bool) -> str:
    encoded = text.encode()
    insides = encoded.translate(_INSIDES).decode()
    singles = (b"__" + encoded + b"__").translate(_SINGLES).decode()
    if foreign or "_a_a_" in singles or "_a__a__" in singles or "_a___a___" in singles:
        text = join_spaced(text, marks)
    if "m" in insides:
        if foreign or "ma" in insides:
            text = strip_markdown(text, marks)
        if "*" in text:
            text = fill_stars(text, marks)
    if "apa" in insides:
        text = join_broken(text)
    if "da" in insides or "aad" in insides:
        text = read_digits(text, marks)
    return text


def _language(text: str) -> str:
    han, other = len(_HAN.findall(text)), len(_OTHER_LETTER.findall(text))
    if han > 2 * other and han > 4 * len(_KANA.findall(text)):
        return "zh"
    return "other" if other * 8 > len(_LATIN_WORD.findall(text)) else "en"
