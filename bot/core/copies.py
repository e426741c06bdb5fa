"""Indexes that find the near-copies of a message or a picture without a scan."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from zlib import crc32

from dechaff.core.likeness import Probe
from dechaff.core.sketch import Sketch
from dechaff.core.thumbprint import bands, distance, same_picture

_COMPARED = 8
_PICTURES_COMPARED = 64  # screenshots with one layout share most of their coarse hash
_NEAREST_COMPARED = 200
_WORDS_INDEXED = 3
_MIN_NEAR = 0.1


class _Postings:
    """Keys by hash. They are kept sorted, so that no answer depends on the order of adding."""

    def __init__(self, depth: int) -> None:
        self._depth = depth  # keys read under one hash, however many share it
        self._keys: dict[int, str | list[str]] = {}  # most hashes have one key, and need no list

    def add(self, key: str, hashes: Iterable[int]) -> None:
        for value in {*hashes}:
            held = self._keys.get(value)
            if held is None:
                self._keys[value] = key
            elif isinstance(held, str):
                self._keys[value] = sorted((held, key))
            else:
                insort(held, key)

    def remove(self, key: str, hashes: Iterable[int]) -> None:
        for value in {*hashes}:
            held = self._keys[value]
            if isinstance(held, str) or len(held) == 1:
                del self._keys[value]
            else:
                del held[bisect_left(held, key)]

    def likeliest(self, hashes: Iterable[int], limit: int, sharing: int = 1) -> list[str]:
        """Return the keys that share the most, and the rarest, of these hashes."""
        found = [*filter(None, map(self._keys.get, hashes))]
        if len(found) < sharing:
            return []
        votes: dict[str, list[int]] = {}
        for held in found:
            keys = [held] if isinstance(held, str) else held
            for key in keys[: self._depth]:
                votes.setdefault(key, []).append(1 + 1000 // len(keys))
        ranked = sorted((-sum(cast), key) for key, cast in votes.items() if len(cast) >= sharing)
        return [key for _, key in ranked[:limit]]


class CopyIndex:
    """Messages by key."""

    def __init__(self) -> None:
        self._stored: dict[str, bytes] = {}
        self._postings = _Postings(_COMPARED)

    def add(self, key: str, sketch: Sketch) -> None:
        self.remove(key)
        stored = self._stored[key] = sketch.to_bytes()
        self._postings.add(key, _indexed_under(Sketch.from_bytes(stored)))

    def remove(self, key: str) -> None:
        if stored := self._stored.pop(key, None):
            self._postings.remove(key, _indexed_under(Sketch.from_bytes(stored)))

    def match(self, sketch: Sketch) -> tuple[str, float] | None:
        """Return the entry of which this message is a near-copy, and how much of it is held."""
        if not self._stored:
            return None
        keys = self._postings.likeliest(_found_by(sketch), _COMPARED, sharing=2)
        if not keys:
            return None
        probe = Probe(sketch)
        held = {key: probe.copies(Sketch.from_bytes(self._stored[key])) for key in keys}
        best = max(keys, key=held.__getitem__)
        return (best, held[best]) if held[best] else None

    def nearest(self, sketch: Sketch, limit: int = 3) -> list[tuple[str, float]]:
        """Return the entries most like this message, best first, copies or not."""
        probe = Probe(sketch)
        keys = self._postings.likeliest(
            [*_found_by(sketch), *sketch.detail.words], _NEAREST_COMPARED
        )
        near = [(key, probe.similarity(Sketch.from_bytes(self._stored[key]))) for key in keys]
        near.sort(key=lambda pair: -pair[1])
        return [pair for pair in near[:limit] if pair[1] >= _MIN_NEAR]


def _found_by(sketch: Sketch) -> list[int]:
    # One shared pair of words is chance. A link or the whole is not, so each counts twice.
    return [*sketch.keys, *sketch.links, *sketch.links, sketch.whole, sketch.whole]


def _indexed_under(stored: Sketch) -> list[int]:
    return [*_found_by(stored), *stored.detail.words[:_WORDS_INDEXED]]


class PictureIndex:
    """Pictures by key."""

    def __init__(self) -> None:
        self._stored: dict[str, bytes] = {}
        self._postings = _Postings(_PICTURES_COMPARED)

    def add(self, key: str, fingerprint: bytes) -> None:
        self.remove(key)
        self._stored[key] = fingerprint
        self._postings.add(key, _picture_hashes(fingerprint))

    def remove(self, key: str) -> None:
        if (fingerprint := self._stored.pop(key, None)) is not None:
            self._postings.remove(key, _picture_hashes(fingerprint))

    def match(self, fingerprint: bytes) -> str | None:
        keys = self._postings.likeliest(_picture_hashes(fingerprint), _PICTURES_COMPARED)
        keys.sort(key=lambda key: distance(fingerprint, self._stored[key]))
        return next((key for key in keys if same_picture(fingerprint, self._stored[key])), None)


def _picture_hashes(fingerprint: bytes) -> list[int]:
    return [*bands(fingerprint), crc32(fingerprint) + 2**32]
