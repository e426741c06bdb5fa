"""Undo disguises of single characters: invisible ones, fancy letters and stacked accents."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
KANA = "\u3041-\u30fa"
LETTER = "A-Za-zÀ-ÖØ-öø-ʯͰ-ϿЀ-ԯḀ-ỿ"  # Latin, Greek and Cyrillic
_ACCENT = (
    "\u0300-\u034e\u0350-\u036f\u0483-\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
)

_CHINESE_PUNCTUATION = dict(zip("，！？：；（）～", ",!?:;()~", strict=True))
_UNUSUAL = re.compile(f"[^\n -~{HAN}А-яёЁ。、“”‘’【】《》—£]+")
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0000-\U000e0fff]"
)
_HIDDEN_IN_WORD = re.compile(
    f"[{LETTER}{HAN}][\u034f\u180e\u200b-\u200d\u2060-\u2064\ufeff\U000e0000-\U000e007f]+(?=[{LETTER}{HAN}])"
)
_FANCY_WORD = re.compile("[ᴀ-ᴢⒶ-ⓩ\U0001d400-\U0001d6a3\U0001f130-\U0001f189]{3}")
_FANCY_NAME = re.compile(r"(?:LATIN (?:LETTER SMALL CAPITAL|CAPITAL LETTER)) ([A-Z])$")
_ANY_ACCENT = re.compile(f"[{_ACCENT}]")
_ACCENTED = re.compile(f"([{LETTER}]?)([{_ACCENT}]+)")
_FLAG_LETTERS = re.compile("[\U0001f1e6-\U0001f1ff]+")


def plain_characters(text: str, marks: list[str]) -> str:
    """Return the text as it looks, in ordinary characters; add what was undone to `marks`."""
    for wide, narrow in _CHINESE_PUNCTUATION.items():  # most Chinese needs nothing more
        if wide in text:
            text = text.replace(wide, narrow)
    if not _UNUSUAL.search(text):
        return text
    plain = _UNUSUAL.sub(lambda run: "".join(map(_plain_character, run[0])), text)
    if plain != text:
        if len(_HIDDEN_IN_WORD.findall(text)) >= 2:
            marks.append("disguise:invisible")
        if _FANCY_WORD.search(text):
            marks.append("disguise:fancy")
    if any(len(run) % 2 for run in _FLAG_LETTERS.findall(text)):  # real flags are pairs
        plain = _FLAG_LETTERS.sub(lambda run: anyascii(run[0]), plain)
    return _unstack(plain, marks) if _ANY_ACCENT.search(plain) else plain


@lru_cache(maxsize=8192)
def _plain_character(character: str) -> str:
    if character.isspace() or character in "\u2800\u3164\uffa0":  # empty Braille and Hangul
        return "\n" if character in "\u2028\u2029" else "" if character == "\r" else " "
    category = unicodedata.category(character)
    if category in ("Cc", "Cf", "Cs") or character == "\u20e3" or _BLANK.match(character):
        return ""
    if category == "Sk" or character in "™µ":  # NFKC would split these, or make them letters
        return character
    if letter := _FANCY_NAME.search(unicodedata.name(character, "")):
        return letter[1]
    if category == "No" and (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    plain = unicodedata.normalize("NFKC", character)
    return plain if len(plain) <= 4 else character  # one ligature stands for 18 letters


def _unstack(text: str, marks: list[str]) -> str:
    """Join accents to their letters where a language does so, and drop them where none does."""
    # NFC is quadratic in a run of accents, and no letter has more than two.
    composed = _ACCENTED.sub(lambda found: unicodedata.normalize("NFC", found[0][:4]), text)
    loose = [accents for letter, accents in _ACCENTED.findall(composed) if letter]
    if not loose:
        return _ACCENTED.sub(r"\1", composed)
    if sum(accents not in "\u0300\u0301" for accents in loose) >= 4:  # those two mark stress
        marks.append("disguise:accents")
    return _ACCENTED.sub(r"\1", text)
