"""A fingerprint by which a message's near-copies are recognised.

A sketch holds hashes of a message's telling words (those that are not everyday ones), of its
neighbouring words and of its links. A Han character is a word.
"""

import re
import struct
from array import array
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple, Self
from zlib import crc32

from dechaff.core.errors import DechaffError
from dechaff.core.everyday import EVERYDAY, WARNINGS
from dechaff.core.reading import Reading

MAX_CHARACTERS = 8_000
MAX_LINKS = 16
DISTINCTIVE_WORDS = 4  # telling words; twice as many Han characters

_VERSION = 1
_HEADER = struct.Struct("<B??4BH")
# What is stored is each set's smallest hashes: an even sample, on which two copies agree.
_STORED_KEYS, _STORED_WORDS, _STORED_PHRASES = 4, 32, 48

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]").search
_PUNCTUATION_TO_SPACE = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_is_everyday = EVERYDAY.__contains__


class Detail(NamedTuple):
    """What two sketches are compared by. The hashes are sorted."""

    words: Sequence[int]
    phrases: Sequence[int]
    word_count: int  # before any sampling
    unspaced: bool
    warns: bool

    @property
    def size(self) -> float:
        """How much the message tells, in English words."""
        return self.word_count / (2 if self.unspaced else 1)


class Sketch:
    """`keys` find the few candidates that are worth comparing; `detail` compares them."""

    __slots__ = ("_detail", "keys", "links")

    def __init__(self, keys: Sequence[int], links: Sequence[int], detail: Detail | bytes) -> None:
        self.keys = keys
        self.links = links
        self._detail = detail  # most messages are never compared, so their words wait unhashed

    @property
    def detail(self) -> Detail:
        if isinstance(self._detail, bytes):
            words = self._detail.split()
            telling = set(map(crc32, filterfalse(_is_everyday, words)))
            self._detail = Detail(
                array("I", sorted(telling)),
                array("I", _pairs(words)),
                len(telling),
                bool(_HAS_UNSPACED(self._detail.decode())),
                not WARNINGS.isdisjoint(words),
            )
        return self._detail

    def to_bytes(self) -> bytes:
        words, phrases, word_count, unspaced, warns = self.detail
        parts = (
            self.keys[:_STORED_KEYS],
            self.links,
            words[:_STORED_WORDS],
            phrases[:_STORED_PHRASES],
        )
        hashes = [value for part in parts for value in part]
        header = _HEADER.pack(_VERSION, unspaced, warns, *map(len, parts), word_count)
        return header + struct.pack(f"<{len(hashes)}I", *hashes)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if stored[:1] != bytes([_VERSION]):
            raise DechaffError("this fingerprint was not made by this version of dechaff")
        try:
            _, unspaced, warns, keys, links, words, phrases, count = _HEADER.unpack_from(stored)
            hashes = struct.unpack(f"<{keys + links + words + phrases}I", stored[_HEADER.size :])
        except struct.error:
            raise DechaffError("this fingerprint is damaged") from None
        rest = hashes[keys + links :]
        detail = Detail(rest[:words], rest[words:], count, unspaced, warns)
        return cls(hashes[:keys], hashes[keys : keys + links], detail)


def sketch(reading: Reading) -> Sketch | None:
    """Fingerprint a message, unless it is one that anyone might write."""
    plain = reading.plain[:MAX_CHARACTERS]
    if plain.isascii():
        needed = DISTINCTIVE_WORDS
        spaced = plain.encode().translate(_PUNCTUATION_TO_SPACE)
    else:
        needed = DISTINCTIVE_WORDS * (2 if _HAS_UNSPACED(plain) else 1)
        spaced = " ".join(_WORD.findall(plain)).encode()
    telling = [*filterfalse(_is_everyday, spaced.split())]
    distinctive = len(telling) >= needed and len({*telling}) >= needed
    if not reading.links:
        return Sketch(_pairs(telling), (), spaced) if distinctive else None
    addresses = {link.invite or link.host + link.path.rstrip("/") for link in reading.links}
    links = sorted(crc32(address.encode(errors="replace")) for address in addresses)[:MAX_LINKS]
    keys = _pairs(telling)
    return Sketch(keys if distinctive else links + keys, links, spaced)


def _pairs(words: Sequence[bytes]) -> list[int]:
    return sorted({*map(crc32, words[1:], map(crc32, words))})


class Probe:
    """A message, ready to be compared with many others."""

    def __init__(self, message: Sketch) -> None:
        self._links = {*message.links}
        self._detail = message.detail
        self._words = {*self._detail.words}
        self._phrases = {*self._detail.phrases}

    def similarity(self, other: Sketch) -> float:
        """Return how much the two have in common, from 0 to 1."""
        theirs = other.detail
        shared = _share(self._words, theirs.words) * theirs.word_count
        shared += len(self._links.intersection(other.links))
        total = len(self._links) + self._detail.word_count + len(other.links) + theirs.word_count
        return min(1.0, 2 * shared / total)

    def copies(self, original: Sketch) -> float:
        """Return how much of the original this message holds, or 0 if it is no near-copy."""
        theirs = original.detail
        if self._detail.warns and not theirs.warns:
            return 0.0
        if theirs.size < DISTINCTIVE_WORDS:
            return float(self._repeats_link(original))
        # Spam often echoes an honest message and adds a link: the honest one is no copy of that.
        if original.links and not self._links:
            return 0.0
        words = _share(self._words, theirs.words)
        phrases = _share(self._phrases, theirs.phrases)
        held = (words + phrases) / 2
        # The less the original says, the more of it an innocent message can hold by chance.
        needed = 0.55 + 1.4 / theirs.size
        if self._links.intersection(original.links):
            needed = 0.55
        return held if held >= needed else 0.0

    def varies(self, other: Sketch) -> bool:
        """Say whether the two could be one message with variations, whichever came first."""
        mine, theirs = self._detail, other.detail
        if mine.warns != theirs.warns:
            return False
        words = len(self._words.intersection(theirs.words))
        if min(mine.size, theirs.size) < DISTINCTIVE_WORDS:
            if self._links.intersection(other.links):
                return max(mine.size, theirs.size) < DISTINCTIVE_WORDS or words >= 2
            return bool(self._links and other.links) and 2 <= words == len(self._words)
        phrases = len(self._phrases.intersection(theirs.phrases))
        held = (
            words / min(len(mine.words), len(theirs.words))
            + phrases / min(len(mine.phrases), len(theirs.phrases))
        ) / 2
        shared = words / (2 if mine.unspaced else 1)
        return held >= 0.55 or (shared >= 10 and held >= 0.35)

    def _repeats_link(self, original: Sketch) -> bool:
        """A link with hardly a word is copied only by that link with nearly the same words."""
        changed = self._words.symmetric_difference(original.detail.words)
        return self._links.issuperset(original.links) and len(changed) <= 2


def _share(held: set[int], wanted: Sequence[int]) -> float:
    return len(held.intersection(wanted)) / len(wanted) if wanted else 0.0
