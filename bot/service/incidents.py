"""Which open case a new finding belongs to, so that one incident makes one card."""

from dataclasses import dataclass, field

from dechaff.core.copies import CopyIndex
from dechaff.core.post import Post
from dechaff.core.sketch import Sketch
from dechaff.core.verdict import Action, Verdict

AUTHOR_SECONDS = 60
INCIDENT_SECONDS = 600
MAX_MESSAGES = 2000  # then the incident goes on in a new case
_MAX_OPEN = 500


@dataclass(slots=True)
class _Incident:
    at: float
    size: int = 0
    bursts: set[int] = field(default_factory=set)
    authors: set[int] = field(default_factory=set)


class Incidents:
    def __init__(self) -> None:
        self._open: dict[int, _Incident] = {}  # by case, least recently grown first
        self._texts = CopyIndex()
        self._bursts: dict[int, int] = {}  # the case of each
        self._deleted: dict[int, tuple[int, float]] = {}  # by author: the latest case, and when

    def case_for(self, post: Post, verdict: Verdict, outline: Sketch | None) -> int | None:
        self.expire(post.at)
        if case_id := self.case_of_author(post, verdict):
            return case_id
        if verdict.burst and verdict.burst.incident in self._bursts:
            return self._bursts[verdict.burst.incident]
        match = outline and self._texts.match(outline)
        return int(match[0]) if match else None

    def case_of_author(self, post: Post, verdict: Verdict) -> int | None:
        """One spree stays in one case, so that it is one strike and one ruling undoes it."""
        case_id, at = self._deleted.get(post.author_id, (None, 0.0))
        is_spree = verdict.action == Action.DELETE and abs(post.at - at) < AUTHOR_SECONDS
        return case_id if is_spree else None

    def note(self, case_id: int, post: Post, verdict: Verdict, outline: Sketch | None) -> None:
        incident = self._open.pop(case_id, None)
        if incident is None:
            incident = _Incident(post.at)
            if outline:
                self._texts.add(str(case_id), outline)
        self._open[case_id] = incident
        incident.at = max(incident.at, post.at)
        incident.size += 1
        if verdict.burst and verdict.burst.incident not in self._bursts:
            self._bursts[verdict.burst.incident] = case_id
            incident.bursts.add(verdict.burst.incident)
        if verdict.action == Action.DELETE:
            self._deleted[post.author_id] = case_id, post.at
            incident.authors.add(post.author_id)
        if incident.size >= MAX_MESSAGES:
            self.close(case_id)

    def close(self, case_id: int) -> None:
        if incident := self._open.pop(case_id, None):
            self._texts.remove(str(case_id))
            for burst in incident.bursts:
                del self._bursts[burst]
            for author_id in incident.authors:
                if self._deleted.get(author_id, (None,))[0] == case_id:
                    del self._deleted[author_id]

    def expire(self, now: float) -> None:
        while self._open:
            case_id, oldest = next(iter(self._open.items()))
            if now - oldest.at < INCIDENT_SECONDS and len(self._open) < _MAX_OPEN:
                return
            self.close(case_id)
