"""Notice one member's spreads and floods, and many accounts' campaigns, as incidents."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import count

from dechaff.core import burst_rules as rules
from dechaff.core.burst_rules import Finding
from dechaff.core.post import Post, Standing
from dechaff.core.reading import Reading
from dechaff.core.recent import Entry, Group, Incident, Recent
from dechaff.core.sketch import Sketch
from dechaff.core.verdict import Action, Burst, Signal

_numbers = count(1)  # shared, so that no two servers' incidents have one number
_WAVE_INCIDENTS, _WAVE_SECONDS = 3, 30
_MAX_OFFENDERS = 1000


class Bursts:
    """One server's last half hour. Time is the posts' own, so a replay behaves as the original."""

    def __init__(self) -> None:
        self._recent = Recent()
        self._newest_id = 0
        self._offenders: dict[int, tuple[Incident, float]] = {}  # by author, with when
        self._opened: deque[tuple[Incident, float]] = deque(maxlen=_WAVE_INCIDENTS)

    def observe(
        self, post: Post, reading: Reading, sketch: Sketch | None, suspect: bool
    ) -> Burst | None:
        if post.id > self._newest_id:  # IDs rise, so an ordinary post needs no search
            self._newest_id = post.id
        elif post.id and self._recent.find(post):  # a replayed event
            return None
        entry = Entry(post, reading, sketch, suspect)
        group = self._recent.add(entry)
        posts = self._recent.by_author[post.author_id]
        hurried = len(posts) >= 4 and post.at - posts[-4].at <= rules.PACE_SECONDS
        if group is None and not hurried:
            return None
        return self._judge(entry, group, rules.pace(posts, entry) if hurried else None)

    def observe_pictures(self, post: Post, fingerprints: Sequence[bytes]) -> Burst | None:
        """Add the pictures of a post that was observed before."""
        entry = self._recent.find(post)
        if entry is None or entry.pictures or not fingerprints:
            return None
        entry.baited |= any(file.uploaded and file.is_picture for file in post.attachments)
        group = self._recent.add_pictures(entry, fingerprints)
        return self._judge(entry, group, None) if group else None

    def copies_of(self, sketch: Sketch | None, fingerprints: Sequence[bytes] = ()) -> list[Post]:
        """Return the recent near-copies of a message or its pictures, oldest first."""
        return self._recent.copies_of(sketch, fingerprints)

    def recent_posts(self) -> list[Post]:
        return [entry.post for trail in self._recent.by_author.values() for entry in trail]

    def expire(self, now: float) -> None:
        """Let go of old posts. Observing does this too, but a silent server observes nothing."""
        self._recent.expire(now)

    def forget_author(self, author_id: int) -> None:
        self._recent.forget_author(author_id)
        self._offenders.pop(author_id, None)

    def _judge(self, entry: Entry, group: Group | None, pace: Finding | None) -> Burst | None:
        findings = [pace]
        if group:
            _advance(group, entry)
            findings += rules.repetition(group, entry, entry.at)
        found = _strongest(findings, entry)
        if found is None:
            return None
        accomplices = _accomplices(group, found.action, entry.at) if group else ()
        involved = dict.fromkeys((*found.entries, *accomplices))
        fresh = [each for each in involved if each.reported < found.action]
        if not fresh:
            return None
        fresh.sort(key=lambda each: each.at)
        incident = self._incident(entry, group)
        for each in fresh:
            each.reported = found.action
            self._implicate(each.post.author_id, incident, entry.at)
        check = "campaign" if incident.shared else found.check
        size = len(group.trails) if group and incident.shared else len(found.entries)
        earlier = tuple(each.post for each in fresh if each is not entry)
        return Burst(Signal(check, found.action, size), incident.number, earlier)

    def _incident(self, entry: Entry, group: Group | None) -> Incident:
        """Continue the message's incident, or else its author's, or else open one."""
        incident = group.incident if group else None
        if incident is None:
            incident, at = self._offenders.get(entry.post.author_id, (None, 0.0))
            if incident is None or entry.at - at > rules.MEMBER_SECONDS:
                incident = self._open(entry)
        if group:
            group.incident = incident
        return incident

    def _open(self, entry: Entry) -> Incident:
        """Incidents that open in a wave are one raid, even if each account has its own text."""
        opened = self._opened
        if len(opened) == _WAVE_INCIDENTS and entry.at - opened[0][1] <= _WAVE_SECONDS:
            incident = opened[-1][0]
        else:
            incident = Incident(next(_numbers), entry.post.author_id, entry.at)
        opened.append((incident, entry.at))
        return incident

    def _implicate(self, author_id: int, incident: Incident, at: float) -> None:
        incident.at = max(incident.at, at)
        incident.shared |= author_id != incident.first_author
        self._offenders.pop(author_id, None)
        self._offenders[author_id] = incident, at
        if len(self._offenders) > _MAX_OFFENDERS:
            del self._offenders[next(iter(self._offenders))]


def _advance(group: Group, entry: Entry) -> None:
    if group.incident and entry.at - group.incident.at > rules.CAMPAIGN_SECONDS:
        group.stage, group.incident = 0, None
    if (stage := rules.stage_reached(group, entry)) != group.stage:
        group.stage = stage
        group.unjudged.update(group.trails)


def _strongest(findings: Iterable[Finding | None], entry: Entry) -> Finding | None:
    found = [finding for finding in findings if finding]
    if not found:
        return None
    best = max(found, key=lambda finding: finding.action)
    entries = [each for one in found if one.action == best.action for each in one.entries]
    action = Action.FLAG if entry.post.standing == Standing.MODERATOR else best.action
    return Finding(action, best.check, [*dict.fromkeys(entries)])


def _accomplices(group: Group, action: Action, at: float) -> list[Entry]:
    """Return other accounts' copies that have come to deserve this action."""
    entries: list[Entry] = []
    for author in [*group.unjudged]:
        last = group.trails[author][-1]
        found = _strongest(rules.repetition(group, last, at), last)
        if found and found.action == action:
            entries += found.entries
        if not found or found.action <= action:
            group.unjudged.discard(author)
    return entries
