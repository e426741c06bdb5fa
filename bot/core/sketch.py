"""A fingerprint by which a message's near-copies are recognised.

A sketch holds hashes of a message's telling words (neither everyday ones nor numbers), of its
neighbouring words and of its links. A Han character is a word.
"""

import re
import struct
from array import array
from collections.abc import Sequence
from itertools import accumulate, filterfalse
from typing import NamedTuple, Self
from zlib import crc32

from dechaff.core.errors import DechaffError
from dechaff.core.everyday import EVERYDAY, WARNING
from dechaff.core.reading import Link, Reading

MAX_CHARACTERS = 8_000
MAX_LINKS = 16
DISTINCTIVE_WORDS = 4  # telling words; twice as many Han characters

_VERSION = 1
_HEADER = struct.Struct("<B???4BHI")
# What is stored is each set's smallest hashes: an even sample, on which two copies agree.
_STORED_KEYS, _STORED_WORDS, _STORED_PHRASES = 6, 32, 48

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_ANY_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PUNCTUATION_TO_SPACE = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_QUERY = re.compile(r"(?<=[\w/])[?#][\w%=&.+/-]+", re.ASCII)
_is_everyday = EVERYDAY.__contains__

_MEDIA_DOMAINS = frozenset(
    {
        *("tenor.com", "giphy.com", "klipy.com", "imgur.com", "discordapp.com", "discordapp.net"),
        *("youtube.com", "youtu.be", "twitch.tv", "bilibili.com", "b23.tv"),
    }
)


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
    """`keys` and `whole` find the few candidates worth comparing; `detail` compares them."""

    __slots__ = ("_detail", "_words", "keys", "links", "media", "whole")

    def __init__(
        self, keys: Sequence[int], links: Sequence[int], media: bool, detail: Detail | bytes
    ) -> None:
        self.keys = keys
        self.links = links
        self.media = media  # it has links, and all of them are to GIFs or videos
        self.whole = sum(links, sum(keys)) & 0xFFFFFFFF
        self._detail = detail  # most messages are never compared, so their words wait unhashed
        self._words: Sequence[int] | None = None

    @property
    def words(self) -> Sequence[int]:
        """The cheapest part of the detail, which tells most candidates apart."""
        if not isinstance(self._detail, bytes):
            return self._detail.words
        if self._words is None:
            self._words = array("I", sorted({*map(crc32, _telling(self._detail.split()))}))
        return self._words

    @property
    def detail(self) -> Detail:
        if isinstance(self._detail, bytes):
            words = self._detail.split()
            text = b" ".join(words).decode()
            self._detail = Detail(
                self.words,
                array("I", _pairs(words)),
                len(self.words),
                _has_unspaced(text),
                bool(WARNING.search(text)),
            )
        return self._detail

    def to_bytes(self) -> bytes:
        words, phrases, count, unspaced, warns = self.detail
        parts = (
            self.keys[:_STORED_KEYS],
            self.links,
            words[:_STORED_WORDS],
            phrases[:_STORED_PHRASES],
        )
        hashes = [value for part in parts for value in part]
        header = (_VERSION, self.media, unspaced, warns, *map(len, parts), count, self.whole)
        return _HEADER.pack(*header) + struct.pack(f"<{len(hashes)}I", *hashes)

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if stored[:1] != bytes([_VERSION]):
            raise DechaffError("this fingerprint was not made by this version of dechaff")
        try:
            _, media, unspaced, warns, *lengths, count, whole = _HEADER.unpack_from(stored)
            hashes = struct.unpack(f"<{sum(lengths)}I", stored[_HEADER.size :])
        except struct.error:
            raise DechaffError("this fingerprint is damaged") from None
        keys, links, words, _ = accumulate(lengths)
        detail = Detail(hashes[links:words], hashes[words:], count, unspaced, warns)
        loaded = cls(hashes[:keys], hashes[keys:links], media, detail)
        loaded.whole = whole
        return loaded


def sketch(reading: Reading) -> Sketch | None:
    """Fingerprint a message, unless it is one that anyone might write."""
    plain = reading.plain[:MAX_CHARACTERS]
    if plain.isascii():
        needed = DISTINCTIVE_WORDS
        spaced = plain.encode().translate(_PUNCTUATION_TO_SPACE)
    else:
        needed = DISTINCTIVE_WORDS * (2 if _has_unspaced(plain) else 1)
        spaced = " ".join(_WORD.findall(plain)).encode()
    telling = _telling(spaced.split())
    distinctive = len(telling) >= needed and len({*telling}) >= needed
    if not reading.links:
        return Sketch(_pairs(telling), (), False, spaced) if distinctive else None
    # A link's reading leaves out the query, which is all that tells one video from another.
    queries = crc32("".join(_QUERY.findall(reading.raw)).encode())
    links = sorted({_link_hash(link, queries) for link in reading.links})[:MAX_LINKS]
    media = all(link.domain in _MEDIA_DOMAINS and not link.invite for link in reading.links)
    keys = _pairs(telling)
    return Sketch(keys if distinctive else links + keys, links, media, spaced)


def _has_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_ANY_UNSPACED.search(text))


def _telling(words: Sequence[bytes]) -> list[bytes]:
    return [*filterfalse(bytes.isdigit, filterfalse(_is_everyday, words))]


def _pairs(words: Sequence[bytes]) -> list[int]:
    return sorted({*map(crc32, words[1:], map(crc32, words))})


def _link_hash(link: Link, queries: int) -> int:
    if link.invite or link.imitates:
        return crc32(f"/{link.invite or link.domain}".encode())
    return crc32((link.host + link.path.rstrip("/")).encode(errors="replace"), queries)
