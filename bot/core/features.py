"""What the default classifier sees in a message, as numbers below `SIZE`.

Runs of characters, words and shapes are hashed by numpy in one multiplication each, so a new
word costs no more than a known one, and there is no vocabulary to keep.
"""

import math
import re
import struct
from functools import lru_cache
from hashlib import shake_128
from zlib import crc32

import numpy as np

from dechaff.core.characters import HAN
from dechaff.core.links import Link
from dechaff.core.reading import Reading, unfenced
from dechaff.core.weights import Array

_BITS = 20
SIZE = 1 << _BITS
_SHIFT = np.array(64 - _BITS, np.uint64)  # numpy would make a scalar into this at every use
_U64 = np.dtype("<u8")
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
def _named(name: str, copies: int) -> Array:
    return np.frombuffer(shake_128(name.encode()).digest(8 * copies), _U64)


def _multipliers(name: str, bits: int, lengths: tuple[int, ...]) -> Array:
    """Multiplying 64 bits by one of these hashes their first items, and shifts the rest out."""
    shifts = np.array([64 - bits * length for length in lengths], _U64)
    return np.asarray((_named(name, len(lengths)) | 1) << shifts).reshape(-1, 1)


_LETTERS = _multipliers("letters", 16, (1, 2, 3, 4))
_HAN_LETTERS = np.concatenate([_LETTERS[:2], _multipliers("han", 16, (1, 2))])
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


def _runs(items: bytes, width: int, multipliers: Array) -> Array:
    """Hash the run that starts at each item: a row for each length of run."""
    windows: Array = np.ndarray(len(items) // width, _U64, items + _END, 0, (width,))
    hashes: Array = multipliers * windows
    return hashes


def is_disguised(reading: Reading) -> bool:
    return any(mark.startswith("disguise:") for mark in reading.marks)


def typed(reading: Reading) -> str:
    """The text with its capitals and layout, but no links or Discord's IDs."""
    raw = unfenced(reading.raw) if "`" in reading.raw else reading.raw
    if reading.marks and is_disguised(reading):
        return reading.plain
    return _NOT_TYPED.sub("", raw) if "<" in raw or "://" in raw else raw


def _link_hashes(link: Link) -> list[Array]:
    traits = {
        "link": True,
        "link:invite": link.invite,
        "link:shortener": link.shortener,
        "link:hidden": link.hidden,
        "link:imitation": link.imitates,
    }
    names = (f"host:{link.host}", f"domain:{link.domain}", f"suffix:{link.suffix}")
    return [
        *(_named(trait, _LINK_COPIES) for trait, holds in traits.items() if holds),
        *(_named(name, _HOST_COPIES) for name in names),
    ]


@lru_cache
def _length_hashes(step: int) -> Array:
    return np.concatenate([_named(f"length:{step + near}", _LENGTH_COPIES) for near in (-1, 0, 1)])


def _fold(text: str) -> bytes:
    return text.replace("’", "").encode("utf-8", "replace").translate(_ONE_DIGIT, b"'")


def _word_hashes(folded: bytes) -> Array:
    words = folded.split()
    return _runs(struct.pack(f"<4x{len(words)}I", *map(crc32, words)), 4, _WORDS)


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
        hashes.append(_runs(text.encode("utf-16")[2:], 2, _LETTERS[2:]))
    else:
        hashes.append(_runs(text.encode("utf-16")[2:], 2, _LETTERS))
    hashes.append(_word_hashes(folded))
    for link in reading.links:
        hashes += _link_hashes(link)
    if reading.marks:
        hashes += [_named(mark, _MARK_COPIES) for mark in reading.marks]
    joined = b"".join(hashes)  # type: ignore[arg-type]  # twice as fast as np.concatenate
    ids = _ids(np.frombuffer(joined, _U64))
    ids.sort()
    later = ids[1:]  # the first is 0, which marks the start of the words
    distinct: Array = later[later != ids[:-1]]
    return distinct


def _ids(hashes: Array) -> Array:
    return (hashes >> _SHIFT).astype(np.uint32)


def telling_runs(plain: str, han: bool) -> Array:
    """Return two rows of features, with a column for each character: the runs that it starts."""
    return _by_position(plain, _LETTERS[:2] if han else _LETTERS[2:])


def han_runs(run: str) -> Array:
    """Return a column for each character: itself and its pair with the next, and both again."""
    return _by_position(run, _HAN_LETTERS)


def _by_position(plain: str, multipliers: Array) -> Array:
    text = plain.encode("utf-8", "replace").translate(_ONE_DIGIT).decode().replace("\n", " ")
    units = np.frombuffer(text.encode("utf-32"), np.uint32, offset=4).astype("<u2")
    return _ids(_runs(units.tobytes(), 2, multipliers))


@lru_cache(maxsize=2048)
def of_word(word: str) -> Array:
    """Return a word's own features. Single letters say nothing of it."""
    return np.union1d(_by_position(f" {word} ", _LETTERS[1:]), _ids(_word_hashes(_fold(word))))


def of_link(link: Link) -> Array:
    return _ids(np.concatenate(_link_hashes(link)))
