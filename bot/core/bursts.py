"""Notice one member's spreads and floods, and many accounts' campaigns, as incidents."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import count

from dechaff.core import burst_rules as rules
from dechaff.core.burst_rules import Finding
from dechaff.core.post import Post, Standing
from dechaff.core.reading import Reading
from dechaff.core.recent import Entry, Group, Recent
from dechaff.core.sketch import Sketch
from dechaff.core.verdict import Action, Burst, Signal

_numbers = count(1)  # shared, so that no two servers' incidents have one number
_WAVE_INCIDENTS, _WAVE_SECONDS = 3, 30
_MAX_OFFENDERS = 1000


class Bursts:
    """One server's last half hour. Time is the posts' own, so a replay behaves as the original."""

    def __init__(self) -> None:
        self._recent = Recent()
        self._offenders: dict[int, tuple[int, float]] = {}  # author: incident, time
        self._opened: deque[tuple[int, float]] = deque(maxlen=_WAVE_INCIDENTS)

    def observe(
        self, post: Post, reading: Reading, sketch: Sketch | None, suspect: bool
    ) -> Burst | None:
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

    def expire(self, now: float) -> None:
        """Let go of old posts. Observing does this too, but a silent server observes nothing."""
        self._recent.expire(now)

    def forget_author(self, author_id: int) -> None:
        self._recent.forget_author(author_id)
        self._offenders.pop(author_id, None)

    def _judge(self, entry: Entry, group: Group | None, pace: Finding | None) -> Burst | None:
        findings = [pace]
        if group:
            if entry.at - group.active > rules.CAMPAIGN_SECONDS:
                group.stage = group.incident = 0
            group.active = max(group.active, entry.at)
            if (stage := rules.stage_reached(group, entry)) != group.stage:
                group.stage = stage
                group.unjudged.update(group.trails)
            findings[:0] = rules.repetition(group, entry, entry.at)
        found = _strongest(findings, entry)
        if found is None or found.action <= entry.reported:
            return None
        entries = [*found.entries]
        if group:
            entries += _accomplices(group, found.action, entry.at)
        fresh = [each for each in dict.fromkeys(entries) if each.reported < found.action]
        fresh.sort(key=lambda each: each.at)
        incident = self._incident(entry, group, found.action)
        for each in (*fresh, entry):
            each.reported = found.action
            self._offenders.pop(each.post.author_id, None)
            self._offenders[each.post.author_id] = incident, entry.at
        while len(self._offenders) > _MAX_OFFENDERS:
            del self._offenders[next(iter(self._offenders))]
        size = len(group.trails) if group and found.check == "campaign" else len(found.entries)
        earlier = tuple(each.post for each in fresh if each is not entry)
        return Burst(Signal(found.check, found.action, size), incident, earlier)

    def _incident(self, entry: Entry, group: Group | None, action: Action) -> int:
        """Continue the message's incident, or its author's, or a wave of them; or open one."""
        number = group.incident if group else 0
        if not number:
            number, at = self._offenders.get(entry.post.author_id, (0, 0.0))
            if not number or entry.at - at > rules.MEMBER_SECONDS:
                number = self._open(entry.at)
        if group:
            group.incident = number
        return number

    def _open(self, at: float) -> int:
        opened = self._opened
        wave = len(opened) == _WAVE_INCIDENTS and at - opened[0][1] <= _WAVE_SECONDS
        opened.append((opened[-1][0] if wave else next(_numbers), at))
        return opened[-1][0]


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
