"""Ways in which spammers disguise a text. Each changes every word that it can.

Links are left alone, as a spammer leaves them: a disguised link no longer opens.
"""

import random
import re
import string
from collections.abc import Callable

import opencc

Disguise = Callable[[str, random.Random], str]

_LINK = re.compile(r"((?:https?://|www\.)[!-~]+|[a-zA-Z0-9.-]+\.[a-z]{2,}/[!-~]*|<[@#:][!-~]+>)")
_WORD = re.compile(r"[^\W\d_]+")
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad\u2063\u180e\u034f\U000e0020"
_ACCENTS = [chr(code) for code in range(0x300, 0x34F)]
_CYRILLIC = dict(zip("aceopxyisjABCEHKMOPTX", "асеорхуіѕјАВСЕНКМОРТХ", strict=True))
_GREEK = dict(zip("aoviupkABEHIKMNOPTXYZ", "αονιυρκΑΒΕΗΙΚΜΝΟΡΤΧΥΖ", strict=True))
_LATIN = dict(zip("асеорхуАВСЕНКМОРТХ", "aceopxyABCEHKMOPTX", strict=True))
_DIGITS = dict(zip("oeiastOEIASTоОзЗ", "0314570314570033", strict=True))
_TRADITIONAL = opencc.OpenCC("s2t")


def _alphabet(capital_a: int, small_a: int) -> dict[str, str]:
    codes = [*range(capital_a, capital_a + 26), *range(small_a, small_a + 26)]
    return dict(zip(string.ascii_uppercase + string.ascii_lowercase, map(chr, codes), strict=True))


_FANCY = [
    _alphabet(0x1D400, 0x1D41A),  # bold
    _alphabet(0x1D4D0, 0x1D4EA),  # script
    _alphabet(0x1D56C, 0x1D586),  # fraktur
    _alphabet(0x1D670, 0x1D68A),  # monospace
    _alphabet(0xFF21, 0xFF41),  # full width
    _alphabet(0x24B6, 0x24D0),  # circled
    _alphabet(0x1F170, 0x1F170),  # boxed
    _alphabet(0x1F150, 0x1F150),  # black circles
    dict(zip(string.ascii_letters, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ" * 2, strict=True)),
]


def _outside_links(text: str, change: Callable[[str], str]) -> str:
    parts = _LINK.split(text)
    parts[::2] = map(change, parts[::2])
    return "".join(parts)


def _each_word(text: str, change: Callable[[str], str]) -> str:
    return _outside_links(text, lambda part: _WORD.sub(lambda word: change(word[0]), part))


def _swapped(text: str, table: dict[str, str], rng: random.Random, share: float = 1) -> str:
    def swap(word: str) -> str:
        return "".join(table.get(c, c) if rng.random() < share else c for c in word)

    return _each_word(text, swap)


def invisible(text: str, rng: random.Random) -> str:
    return _each_word(text, lambda word: "".join(c + rng.choice(_INVISIBLE) for c in word))


def lookalike(text: str, rng: random.Random) -> str:
    twins = rng.choice([_CYRILLIC, _CYRILLIC, _GREEK])
    return _swapped(text, twins | _LATIN, rng, rng.choice([0.5, 1]))


def fancy(text: str, rng: random.Random) -> str:
    return _swapped(text, rng.choice(_FANCY), rng)


def accents(text: str, rng: random.Random) -> str:
    most = rng.choice([1, 3, 6])

    def stack(word: str) -> str:
        return "".join(c + "".join(rng.choices(_ACCENTS, k=rng.randint(1, most))) for c in word)

    return _each_word(text, stack)


def markdown(text: str, rng: random.Random) -> str:
    def mark(word: str) -> str:
        if len(word) < 2:
            return word
        start = rng.randrange(1, len(word))
        end = rng.randint(start, len(word))
        sign = rng.choice(["**", "__", "~~", "||"] + (["*", "`"] if end > start else []))
        return f"{word[:start]}{sign}{word[start:end]}{sign}{word[end:]}"

    return _each_word(text, mark)


def spaced(text: str, rng: random.Random) -> str:
    """Letters a space apart, and words further apart."""
    gap = " " * rng.choice([2, 3])
    return _each_word(text.replace(" ", gap), " ".join)


def spaced_evenly(text: str, rng: random.Random) -> str:
    """Letters a space apart, with nothing to show where a word ends."""
    return _each_word(text, " ".join)


def punctuated(text: str, rng: random.Random) -> str:
    return _each_word(text, rng.choice(".-_*/|·~,•").join)


def digits(text: str, rng: random.Random) -> str:
    chosen = rng.choice(["0", "03", "031", "0314", "031457"])
    table = {letter: digit for letter, digit in _DIGITS.items() if digit in chosen}
    return _swapped(text, table, rng, rng.choice([0.5, 1]))


def starred(text: str, rng: random.Random) -> str:
    """One inner vowel of each word becomes a star."""

    def star(word: str) -> str:
        vowels = [at for at in range(1, len(word) - 1) if word[at] in "aeiouAEIOU"]
        at = rng.choice(vowels) if vowels else 0
        return f"{word[:at]}*{word[at + 1 :]}" if at else word

    return _each_word(text, star)


def traditional(text: str, rng: random.Random) -> str:
    return str(_TRADITIONAL.convert(text))


DISGUISES: dict[str, Disguise] = {
    disguise.__name__: disguise
    for disguise in (
        invisible,
        lookalike,
        fancy,
        accents,
        markdown,
        spaced,
        spaced_evenly,
        punctuated,
        digits,
        starred,
        traditional,
    )
}
