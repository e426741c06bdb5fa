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
    deleted_authors: dict[int, float] = field(default_factory=dict)


class Incidents:
    def __init__(self) -> None:
        self._open: dict[int, _Incident] = {}  # by case, least recently grown first
        self._texts = CopyIndex()

    def case_for(self, post: Post, verdict: Verdict, outline: Sketch | None) -> int | None:
        self.expire(post.at)
        if verdict.burst:
            for case_id, incident in self._open.items():
                if verdict.burst.incident in incident.bursts:
                    return case_id
        if outline and (match := self._texts.match(outline)):
            return int(match[0])
        if verdict.action == Action.DELETE:
            for case_id, incident in self._open.items():
                last = incident.deleted_authors.get(post.author_id)
                if last is not None and post.at - last < AUTHOR_SECONDS:
                    return case_id
        return None

    def note(self, case_id: int, post: Post, verdict: Verdict, outline: Sketch | None) -> None:
        incident = self._open.pop(case_id, None)
        if incident is None:
            incident = _Incident(post.at)
            if outline:
                self._texts.add(str(case_id), outline)
        self._open[case_id] = incident
        incident.at = max(incident.at, post.at)
        incident.size += 1
        if verdict.burst:
            incident.bursts.add(verdict.burst.incident)
        if verdict.action == Action.DELETE:
            incident.deleted_authors[post.author_id] = post.at
        if incident.size >= MAX_MESSAGES:
            self.close(case_id)

    def close(self, case_id: int) -> None:
        if self._open.pop(case_id, None):
            self._texts.remove(str(case_id))

    def expire(self, now: float) -> None:
        while self._open:
            case_id, oldest = next(iter(self._open.items()))
            if now - oldest.at < INCIDENT_SECONDS and len(self._open) < _MAX_OPEN:
                return
            self.close(case_id)
