"""What the default classifier sees in a message, as numbers below `SIZE`.

Runs of characters, words and shapes are hashed by numpy in one multiplication each, so a new
word costs no more than a known one, and there is no vocabulary to keep.
"""

import math
import re
from array import array
from functools import lru_cache
from hashlib import shake_128
from zlib import crc32

import numpy as np

from dechaff.core.characters import HAN
from dechaff.core.links import Link
from dechaff.core.reading import Reading, unfenced
from dechaff.core.weights import SIZE_BITS, Array

_U64, _U32 = np.dtype("<u8"), np.dtype("<u4")
_SHIFT = np.array(32 - SIZE_BITS, _U32)  # numpy would make a scalar into this at every use
_END = bytes(8)

# A named feature is hashed this many times, and so counts as that many runs of letters.
_LINK_COPIES = 25
_HOST_COPIES = 4
_MARK_COPIES = 9
_LENGTH_COPIES = 2

_ONE_DIGIT = bytes.maketrans(b"123456789", b"0" * 9)
_HAN_RUN = re.compile(f"[ {HAN}]+")
_NOT_TYPED = re.compile(r"<(?:[@#][!&]?|a?:\w{1,32}:|t:)\d+(?::\w)?>|https?://[!-~]+")
_APOSTROPHES_AND_TRAILING_BYTES = b"'" + bytes(range(0x80, 0xC0))


@lru_cache(maxsize=2048)
def _named(name: str, copies: int) -> bytes:
    return shake_128(name.encode()).digest(8 * copies)


def _multipliers(name: str, bits: int, lengths: tuple[int, ...]) -> Array:
    """Multiplying 64 bits by one of these hashes their first items, and shifts the rest out."""
    shifts = np.array([64 - bits * length for length in lengths], _U64)
    odd = np.frombuffer(_named(name, len(lengths)), _U64) | 1
    return np.asarray(odd << shifts).reshape(-1, 1)


_LETTERS = _multipliers("letters", 16, (1, 2, 3, 4))
_SHORT_RUNS, _LONG_RUNS = _LETTERS[:2], _LETTERS[2:]
_HAN_LETTERS = np.concatenate([_SHORT_RUNS, _multipliers("han", 16, (1, 2))])
_WORDS = _multipliers("words", 32, (1, 1, 2, 2))
_SHAPES = _multipliers("shapes", 8, (3, 5))


def _shape_of(byte: int) -> int:
    """Name the kind of character that a UTF-8 byte begins."""
    character = chr(byte)
    if character in " \n\t!?,:/$":
        return byte
    if byte < 0x80:
        kinds = {"A": character.isupper(), "a": character.islower(), "0": character.isdigit()}
        return ord(next((kind for kind, fits in kinds.items() if fits), "."))
    if byte in (0xE2, 0xE3, 0xEF):  # symbols, and two ranges of wide punctuation
        return byte
    return ord("a" if byte < 0xE2 else "H" if byte < 0xF0 else "E")  # letter, Han, emoji


_SHAPE = bytes(map(_shape_of, range(256)))


def _runs(items: bytes, width: int, multipliers: Array) -> bytes:
    """Hash the run that starts at each item, to 8 bytes: all runs of one length, then the next."""
    windows: Array = np.ndarray((1, len(items) // width), _U64, items + _END, 0, (0, width))
    hashes: bytes = multipliers.dot(windows).tobytes()
    return hashes


def is_disguised(reading: Reading) -> bool:
    return any(mark.startswith("disguise:") for mark in reading.marks)


def typed(reading: Reading) -> str:
    """The text with its capitals and layout, but no links or Discord's IDs."""
    raw = unfenced(reading.raw) if "`" in reading.raw else reading.raw
    if reading.marks and is_disguised(reading):
        return reading.plain
    return _NOT_TYPED.sub("", raw) if "<" in raw or "://" in raw else raw


def _link_hashes(link: Link) -> bytes:
    traits = {
        "link": True,
        "link:invite": link.invite,
        "link:shortener": link.shortener,
        "link:hidden": link.hidden,
        "link:imitation": link.imitates,
    }
    names = (f"host:{link.host}", f"domain:{link.domain}", f"suffix:{link.suffix}")
    hashes = [_named(trait, _LINK_COPIES) for trait, holds in traits.items() if holds]
    return b"".join(hashes + [_named(name, _HOST_COPIES) for name in names])


@lru_cache
def _length_hashes(step: int) -> bytes:
    return b"".join(_named(f"length:{step + near}", _LENGTH_COPIES) for near in (-1, 0, 1))


def _fold(text: str) -> bytes:
    return text.replace("’", "").encode("utf-8", "replace").translate(_ONE_DIGIT, b"'")


def _word_hashes(folded: bytes) -> bytes:
    return _runs(array("I", [0, *map(crc32, folded.split())]).tobytes(), 4, _WORDS)


def features(reading: Reading) -> Array:
    """Return the message's distinct features, sorted."""
    folded = _fold(f" {' '.join(reading.words)} ")
    text = folded.decode()
    written = f"\t{typed(reading)}".encode("utf-8", "replace")
    hashes = [
        _runs(written.translate(_SHAPE, _APOSTROPHES_AND_TRAILING_BYTES), 1, _SHAPES),
        _length_hashes(int(2 * math.log2(len(written)))),
    ]
    if reading.language == "zh":  # a Han character is nearly a word: longer runs only add noise
        hashes.append(_runs(text.encode("utf-16")[2:], 2, _HAN_LETTERS))
        text = _HAN_RUN.sub(" ", text)
        folded = text.encode()
        hashes.append(_runs(text.encode("utf-16")[2:], 2, _LONG_RUNS))
    else:
        hashes.append(_runs(text.encode("utf-16")[2:], 2, _LETTERS))
    hashes.append(_word_hashes(folded))
    if reading.links:
        hashes += map(_link_hashes, reading.links)
    for mark in reading.marks:
        hashes.append(_named(mark, _MARK_COPIES))
    return _distinct(_ids(b"".join(hashes)))


def _distinct(ids: Array) -> Array:
    ids.sort()
    later = ids[1:]  # the first is 0, which marks the start of the words
    distinct: Array = later[later != ids[:-1]]
    return distinct


def _ids(hashes: bytes) -> Array:
    """Keep the top bits of each hash."""
    return np.frombuffer(hashes, _U32)[1::2] >> _SHIFT


def telling_runs(plain: str, han: bool) -> Array:
    """Return two features for each character, the runs that it starts: all firsts, then seconds."""
    return _by_position(plain, _SHORT_RUNS if han else _LONG_RUNS)


def han_runs(run: str) -> Array:
    """Return the characters' features, then those of their pairs, and both again."""
    return _by_position(run, _HAN_LETTERS)


def _by_position(plain: str, multipliers: Array) -> Array:
    text = plain.encode("utf-8", "replace").translate(_ONE_DIGIT).decode().replace("\n", " ")
    units = text.encode("utf-16")[2:]
    if len(units) > 2 * len(text):  # an emoji takes two units, but has one position
        units = np.frombuffer(text.encode("utf-32"), _U32, offset=4).astype("<u2").tobytes()
    return _ids(_runs(units, 2, multipliers))


@lru_cache(maxsize=2048)
def of_word(word: str) -> Array:
    """Return a word's own features. Single letters say nothing of it."""
    runs = _by_position(f" {word} ", _LETTERS[1:])
    return _distinct(np.concatenate([runs, _ids(_word_hashes(_fold(word)))]))


def of_link(link: Link) -> Array:
    return _ids(_link_hashes(link))
