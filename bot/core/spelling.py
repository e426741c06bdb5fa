"""Mend words broken by markdown or punctuation, or spelt with digits and stars."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from string import ascii_lowercase

from dechaff.core.characters import HAN, LETTER
from dechaff.core.lexicon import is_word, likeliest

_MOST_SPELLINGS = 130  # tried for one word
_LONGEST_WORD = 24

_PART = f"[{LETTER}{HAN}]"
_SIGN = re.compile(r"[*_~|`]+")
_MARKED = re.compile(
    rf"(?<![*_~|`])(?<!{_PART})[*_~|`]*+{_PART}++(?:[*_~|`]++{_PART}++)++[*_~|`]*+"
)
_PAIRED = re.compile(r"(\*\*|__|~~|\|\||\*|`)(?=\w|\1)([^\W_]*)\1")
_DOUBLED = re.compile(r"\*\*|__|~~|\|\|")
_BROKEN = re.compile(r"(?<![\w.\-/])[a-z]++(?:[-.][a-z]++)++(?![\w/])")
_STARRED = re.compile(r"(?<![\w*])[a-z]++\*[a-z*]*+(?!\w)")

_LETTERS_FOR = {
    **{"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b", "9": "g"},
    **{"@": "a", "$": "s", "!": "i"},
}
_CODED = re.compile(
    r"(?<![\w@$£€#])(?<!\d[.,:])[a-z]*+(?:[\d@$]|!(?=[a-z]))(?:[a-z\d@$]|!(?=[a-z]))*+(?!\w|[.,:]\d)"
)
_INNER_CODE = re.compile(r"[a-z][\d@$!]+[a-z]|^[0134]+[a-z]{3}|[a-z]{2}(?:0|33)$")
_QUANTITY = re.compile(
    r"\$\d.*|\d+\$|\d*(?:1st|2nd|3rd)|\d+(?:th|[ap]m|[kmgt]b?|[dhpsx]|min|hr)s?|(?:mp|ps|web)\d|@.*"
)
# What reads as a number or a quantity, except among many coded words.
_SHORT_WORDS = {
    **{"70": "to", "4": "a", "1": "i", "17": "it", "47": "at", "4m": "am", "0h": "oh"},
    **{"15": "is", "1s": "is", "1t": "it", "4t": "at", "45": "as", "4s": "as", "50": "so"},
}
_RUSSIAN_CODED = re.compile(r"(?<![\w])(?=[036]*+[а-яё])[а-яё036]++(?!\w)")
_RUSSIAN_INNER = re.compile(r"[а-яё][036][а-яё]")
_RUSSIAN_LETTERS = str.maketrans("036", "озб")


def strip_markdown(text: str, marks: list[str]) -> str:
    """Take out the markdown inside words, which Discord does not show."""
    hidden = []

    def strip(found: re.Match[str]) -> str:
        word = found[0]
        pieces = [piece for piece in _SIGN.split(word) if piece]
        joined = "".join(pieces)
        paired = bool(_PAIRED.search(word))
        if _is_split(pieces) and (paired or not _unstarred(word)):
            if paired and len(joined) > 3:
                hidden.append(joined)
            return joined
        if paired and not _unstarred(word):
            return joined
        return word if joined.isascii() else _DOUBLED.sub("", word)

    plain = _MARKED.sub(strip, text)
    if hidden:
        marks.append("disguise:markdown")
    return plain


def join_broken(text: str) -> str:
    """Join `fr.ee` and `ni-tro`. Hyphens are too often honest for this to earn a mark."""
    return _BROKEN.sub(lambda found: _unbroken(found[0]), text)


def fill_stars(text: str, marks: list[str]) -> str:
    """Read `fr*e n*tro`. A star that ends a word is a footnote, unless others hide letters."""
    filled = {word: _unstarred(word) for word in _STARRED.findall(text)}
    inner = [word for word, plain in filled.items() if plain and "*" in word.rstrip("*")]
    if sum(map(len, inner)) < 4:  # a*b
        return text
    if sum(len(word) > 3 for word in inner) >= 2:  # one is a censored oath, or a product
        marks.append("disguise:stars")
    return _STARRED.sub(lambda word: filled[word[0]] or word[0], text)


def read_digits(text: str, marks: list[str]) -> str:
    """Read `fr33 n1tr0`. Only a digit inside a real word starts this, so mp3 and x86 stay."""
    decoded = {word: _decoded(word) for word in _CODED.findall(text)}
    telling = [word for word, plain in decoded.items() if plain and _is_telling(word)]
    if not telling:
        return text
    if len(telling) >= 2:
        marks.append("disguise:digits")
    used = set("".join(telling)) | set(ascii_lowercase)

    def read(found: re.Match[str]) -> str:
        word = found[0]
        if decoded[word] or len(telling) < 2 or not used.issuperset(word):
            return decoded[word] or word
        if word.isdigit() or _QUANTITY.fullmatch(word):
            return _SHORT_WORDS.get(word, word) if len(telling) > 2 else word
        return "".join(_LETTERS_FOR.get(character, character)[0] for character in word)

    return _CODED.sub(read, text)


def read_russian_digits(text: str, marks: list[str]) -> str:
    if len(_RUSSIAN_INNER.findall(text)) < 2:
        return text
    marks.append("disguise:digits")
    return _RUSSIAN_CODED.sub(lambda word: word[0].translate(_RUSSIAN_LETTERS), text)


def _is_split(pieces: list[str]) -> bool:
    """Whether the pieces are one word, rather than several as in `user_name`."""
    return is_word("".join(pieces)) and not all(len(p) > 2 and is_word(p) for p in pieces)


def _is_telling(word: str) -> bool:
    return len(word) > 2 and bool(_INNER_CODE.search(word)) and not _QUANTITY.fullmatch(word)


def _unbroken(word: str) -> str:
    pieces = word.replace(".", "-").split("-")
    joined = "".join(pieces)
    return joined if len(joined) > 3 and _is_split(pieces) else word


@lru_cache(maxsize=4096)
def _unstarred(word: str) -> str:
    stars = word.count("*")
    if not stars or not 2 < len(word) <= _LONGEST_WORD:
        return ""
    vowels = _likeliest_of("aeiou" if letter == "*" else letter for letter in word)
    return vowels or _likeliest_of(ascii_lowercase if letter == "*" else letter for letter in word)


@lru_cache(maxsize=4096)
def _decoded(word: str) -> str:
    if word.isdigit() or len(word) > _LONGEST_WORD or _QUANTITY.fullmatch(word):
        return ""
    return _likeliest_of(_LETTERS_FOR.get(character, character) for character in word)


def _likeliest_of(choices: Iterable[str]) -> str:
    """The commonest word that takes one letter from each choice, unless there are too many."""
    letters = list(choices)
    if math.prod(map(len, letters)) > _MOST_SPELLINGS:
        return ""
    return likeliest(list(map("".join, product(*letters))))
