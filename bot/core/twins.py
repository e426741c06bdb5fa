"""Undo look-alike letters: those of another alphabet, and accents that English does not have."""

import json
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from anyascii import anyascii

from dechaff.core.lexicon import is_word

_LATIN_TWINS, _CYRILLIC_TWINS = "aceopxyABCEHKMOPTXY", "асеорхуАВСЕНКМОРТХУ"
_TO_CYRILLIC = str.maketrans(_LATIN_TWINS + "kmuëοαρκ", _CYRILLIC_TWINS + "кмиёоарк")
# Near enough for a reader, though not for Unicode's list.
_LOOSE_TWINS = dict(zip("вкмнтпиьяεητωκχςμβєІΙӀ", "bkmhtnubrentwkxcubeIII", strict=True))

# Letters of the scripts that have twins; Han, kana, Hangul, Arabic and the like are left alone.
_WORD = re.compile("[A-Za-zÀ-ÖØ-öø-ʯͰ-ϿЀ-ԯԱ-ֆᎠ-Ᏽᐁ-ᙬḀ-ỿⲀ-ⳤꓐ-ꓷ]+")
_FOREIGN = re.compile("[À-ÖØ-öø-ʯͰ-ϿЀ-ԯԱ-ֆᎠ-Ᏽᐁ-ᙬḀ-ỿⲀ-ⳤꓐ-ꓷ]")
_LATIN = re.compile("[A-Za-z]")
_CYRILLIC = re.compile("[Ѐ-ԯ]")
_ONLY_LATIN = re.compile(f"(?![{_LATIN_TWINS}])[A-Za-z]")
_ONLY_CYRILLIC = re.compile(f"(?![{_CYRILLIC_TWINS}іІјЈѕЅһԁԛԝӏ])[Ѐ-ԯ]")
_ACCENTED_LATIN = re.compile("[À-ÖØ-öø-ʯḀ-ỿ]")
_NOT_LATIN = re.compile("[^A-Za-zÀ-ʯḀ-ỿ]")


@cache
def latin_twins() -> dict[int, str]:
    """A translation table from each look-alike to the Latin letter that it passes for."""
    listed = json.loads((files("confusable_homoglyphs") / "confusables.json").read_bytes())
    table = {}
    for character, twins in listed.items():
        letter = twins[0]["c"]
        if (
            len(character) == len(letter) == 1
            and _FOREIGN.match(character)
            and _LATIN.match(letter)
        ):
            table[ord(character)] = letter
    return table | str.maketrans(_LOOSE_TWINS)


@lru_cache(maxsize=4096)
def as_latin(word: str) -> str:
    """How a word looks to someone who expects plain Latin letters."""
    latin = word.translate(latin_twins())
    bare = "".join(unicodedata.normalize("NFD", letter)[0] for letter in latin)
    return _ACCENTED_LATIN.sub(lambda letter: anyascii(letter[0]), bare.translate(latin_twins()))


def fold_twins(text: str, marks: list[str]) -> str:
    """Give each word one alphabet. A word that is honestly foreign stays as it is."""
    if not _FOREIGN.search(text):
        return text
    russian_letters = len(_ONLY_CYRILLIC.findall(text))
    if russian_letters and not _LATIN.search(text):
        return text
    words = _WORD.findall(text)
    russian = russian_letters > len(_ONLY_LATIN.findall(text))
    folded = {word: _fold_mixed(word, russian) for word in words}
    disguised = any(_tells(word, plain) for word, plain in folded.items())
    if russian and sum(word in _LATIN_TWINS for word in words if len(word) == 1) >= 5:
        disguised = True  # the words were spaced out as well
    if disguised:
        marks.append("disguise:lookalike")
    else:
        folded.update((word, word) for word in words if len(word) < 3)
    # Words made wholly of twins are placed by their company.
    if disguised or not (russian_letters or any(map(_is_foreign, folded))):
        for word in folded:
            if folded[word] == word and (disguised or len(word) > 2):
                folded[word] = _fold_whole(word, russian)
    if not russian and _ACCENTED_LATIN.search(text) and _reads_as_english(words):
        folded = {w: f if _NOT_LATIN.search(f) else as_latin(f) for w, f in folded.items()}
    return _WORD.sub(lambda word: folded[word[0]], text)


def _fold_mixed(word: str, russian: bool) -> str:
    if word.isascii() or not (_LATIN.search(word) and _NOT_LATIN.search(word)):
        return word
    latin, cyrillic = as_latin(word), word.translate(_TO_CYRILLIC)
    can_be_latin, can_be_cyrillic = latin.isascii(), not _LATIN.search(cyrillic)
    if can_be_cyrillic and _CYRILLIC.search(word):
        lean = len(_ONLY_CYRILLIC.findall(word)) - len(_ONLY_LATIN.findall(word))
        if not can_be_latin or lean > 0 or (russian and (lean == 0 or not is_word(latin))):
            return cyrillic
    return latin if can_be_latin else word


def _tells(word: str, plain: str) -> bool:
    """Whether a fold shows intent: μs and kΩ mix alphabets too."""
    if plain == word or len(word) < 3:
        return False
    return is_word(plain) if plain.isascii() else len(word) >= 4


def _is_foreign(word: str) -> bool:
    return len(word) > 3 and not _LATIN.search(word) and not is_word(as_latin(word))


def _fold_whole(word: str, russian: bool) -> str:
    if russian:
        return word if word.strip(_LATIN_TWINS) else word.translate(_TO_CYRILLIC)
    if _ONLY_CYRILLIC.search(word) or not _NOT_LATIN.search(word):
        return word
    latin = as_latin(word)
    return latin if is_word(latin) or (_CYRILLIC.match(word) and latin.isascii()) else word


def _reads_as_english(words: list[str]) -> bool:
    return sum(is_word(as_latin(word)) for word in words) >= 0.8 * len(words)
