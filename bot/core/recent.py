"""A server's recent posts, gathered into groups of copies as they arrive."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from dechaff.core.copies import PictureIndex
from dechaff.core.likeness import Probe, are_variations
from dechaff.core.marks import MASS_MENTIONS
from dechaff.core.post import Post
from dechaff.core.reading import Reading
from dechaff.core.sketch import Sketch
from dechaff.core.thumbprint import same_picture
from dechaff.core.verdict import Action

KEPT_SECONDS = 1800
MAX_POSTS = 3000
MAX_WEIGHT = 500_000  # a character weighs one, and a telling word two more
MAX_PICTURES = 500
_KEYS_INDEXED = 5
_COMPARED = 4


@dataclass(slots=True)
class Incident:
    number: int
    first_author: int
    at: float  # of its latest report
    shared: bool = False  # by several accounts


class Entry:
    """A post, and the evidence that it carries besides being repeated."""

    __slots__ = (
        *("alarming", "at", "baited", "deceptive", "exact", "groups", "invites", "keys", "links"),
        *("pictures", "post", "reported", "sketch", "weight"),
    )

    def __init__(self, post: Post, reading: Reading, sketch: Sketch | None, suspect: bool) -> None:
        said: Hashable = reading.plain if reading.words else post.text
        if files := post.attachments:
            # Names tell nothing of pictures: only their fingerprints make them copies.
            said = (
                said,
                *(file.url if file.is_picture else (file.name, file.size) for file in files),
            )
            if post.parts == ("file",) and not post.content:
                sketch = None
        self.post = post
        self.at = post.at
        self.sketch = sketch
        self.weight = len(post.text) + (2 * len(sketch.keys) if sketch else 0)
        self.links = sketch.links if sketch else ()
        self.exact = hash((said, *self.links))
        self.keys = (self.exact, *sketch.keys[:_KEYS_INDEXED]) if sketch else (self.exact,)
        self.pictures: Sequence[str] = ()
        self.groups: tuple[Group | None, Group | None] = (None, None)  # by text, by picture
        self.reported = Action.ALLOW
        self.deceptive = self.invites = self.baited = False
        if sketch and sketch.links:
            self.deceptive = any(link.imitates or link.hidden for link in reading.links)
            self.invites = any(link.invite for link in reading.links)
            self.baited = not sketch.media
        self.alarming = suspect or self.deceptive or not MASS_MENTIONS.isdisjoint(reading.marks)


TEXT, PICTURE = 0, 1


class Group:
    """Copies of one message or picture."""

    __slots__ = ("incident", "kind", "stage", "trails", "unjudged")

    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.trails: dict[int, list[Entry]] = {}  # by author; the latest to post is last
        self.unjudged: set[int] = set()  # authors whose copies may now deserve more
        self.stage = 0
        self.incident: Incident | None = None

    def add(self, entry: Entry) -> None:
        by_text, by_picture = entry.groups
        entry.groups = (self, by_picture) if self.kind == TEXT else (by_text, self)
        trail = self.trails.pop(entry.post.author_id, [])
        trail.append(entry)
        self.trails[entry.post.author_id] = trail

    def absorb(self, other: "Group") -> None:
        for trail in other.trails.values():
            for entry in trail:
                self.add(entry)
        self.unjudged.update(other.trails)
        self.incident = self.incident or other.incident

    def drop(self, entry: Entry) -> None:
        author = entry.post.author_id
        self.trails[author].remove(entry)
        if not self.trails[author]:
            del self.trails[author]
            self.unjudged.discard(author)


class Recent:
    def __init__(self) -> None:
        self.by_author: dict[int, list[Entry]] = {}
        self._entries: deque[Entry] = deque()
        self._weight = 0
        self._by_key: dict[int, Entry] = {}
        self._picture_index = PictureIndex()
        self._pictures: dict[str, tuple[Entry, bytes]] = {}

    def add(self, entry: Entry) -> Group | None:
        """Remember a post, and return its group if it has copies."""
        post, entries, by_key = entry.post, self._entries, self._by_key
        entries.append(entry)
        self._weight += entry.weight
        self.by_author.setdefault(post.author_id, []).append(entry)
        self.expire(entry.at)
        if not (post.text or post.attachments):
            return None
        copies = []
        if twin := by_key.get(entry.exact):
            copies = [twin]
        elif entry.sketch and not by_key.keys().isdisjoint(entry.sketch.keys):
            copies = self._variations(entry.sketch)
        for key in entry.keys:
            by_key[key] = entry
        return _gather(entry, copies, TEXT) if copies else None

    def add_pictures(self, entry: Entry, fingerprints: Sequence[bytes]) -> Group | None:
        matches = filter(None, map(self._picture_index.match, fingerprints))
        copies = [self._pictures[key][0] for key in matches]
        entry.pictures = [f"{id(entry)}:{number}" for number in range(len(fingerprints))]
        for key, fingerprint in zip(entry.pictures, fingerprints, strict=True):
            self._pictures[key] = entry, fingerprint
            self._picture_index.add(key, fingerprint)
        while len(self._pictures) > MAX_PICTURES:
            self._drop_picture(next(iter(self._pictures)))
        return _gather(entry, copies, PICTURE) if copies else None

    def find(self, post: Post) -> Entry | None:
        trail = reversed(self.by_author.get(post.author_id, ()))
        return next((entry for entry in trail if entry.post.id == post.id), None)

    def copies_of(self, sketch: Sketch | None, fingerprints: Sequence[bytes]) -> list[Post]:
        found = {
            entry
            for entry, picture in self._pictures.values()
            if any(same_picture(picture, wanted) for wanted in fingerprints)
        }
        if sketch:
            # As it would be stored, so that past copies are judged as later ones will be.
            found.update(self._text_copies(Sketch.from_bytes(sketch.to_bytes())))
        return [entry.post for entry in self._entries if entry in found]

    def expire(self, now: float) -> None:
        entries = self._entries
        while entries and (
            entries[0].at < now - KEPT_SECONDS
            or len(entries) > MAX_POSTS
            or (self._weight > MAX_WEIGHT and len(entries) > 1)
        ):
            self._drop(entries.popleft())

    def forget_author(self, author_id: int) -> None:
        for entry in [*self.by_author.get(author_id, ())]:
            self._drop(entry)
        self._entries = deque(each for each in self._entries if each.post.author_id != author_id)

    def _variations(self, sketch: Sketch) -> list[Entry]:
        hits = filter(None, map(self._by_key.get, sketch.keys))
        candidates = {entry.groups[TEXT] or entry: entry for entry in hits}
        likeliest = islice(candidates.values(), _COMPARED)
        return [
            entry for entry in likeliest if entry.sketch and are_variations(sketch, entry.sketch)
        ]

    def _text_copies(self, original: Sketch) -> Iterator[Entry]:
        keys = {*original.keys, *original.links}
        known: dict[int, float] = {}
        for entry in self._entries:
            if entry.sketch and not keys.isdisjoint((*entry.sketch.keys, *entry.sketch.links)):
                if entry.exact not in known:
                    known[entry.exact] = Probe(entry.sketch).copies(original)
                if known[entry.exact]:
                    yield entry

    def _drop(self, entry: Entry) -> None:
        post, by_key = entry.post, self._by_key
        self._weight -= entry.weight
        trail = self.by_author[post.author_id]
        del trail[0]
        if not trail:
            del self.by_author[post.author_id]
        for key in entry.keys:
            if by_key.get(key) is entry:
                del by_key[key]
        for group in entry.groups:
            if group:
                group.drop(entry)
        for name in entry.pictures:
            self._drop_picture(name)

    def _drop_picture(self, key: str) -> None:
        self._pictures.pop(key, None)
        self._picture_index.remove(key)


def _gather(entry: Entry, copies: Sequence[Entry], kind: int) -> Group:
    """Put a post in one group with its copies, and with all of theirs."""
    groups = dict.fromkeys(group for copy in copies if (group := copy.groups[kind]))
    group = max(groups, key=lambda each: len(each.trails)) if groups else Group(kind)
    for other in groups:
        if other is not group:
            group.absorb(other)
    for copy in copies:
        if not copy.groups[kind]:
            group.add(copy)
            group.unjudged.add(copy.post.author_id)
    group.add(entry)
    return group
