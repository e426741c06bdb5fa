"""When repetition is a burst, and what it justifies. docs/bursts-and-pictures.md has the table."""

from collections.abc import Callable, Sequence
from enum import IntFlag
from itertools import islice
from typing import NamedTuple

from dechaff.core.post import Standing
from dechaff.core.recent import PICTURE, Entry, Group
from dechaff.core.verdict import Action

MEMBER_SECONDS = 120
CAMPAIGN_SECONDS = 300
PACE_SECONDS = 30
_JUDGED = 40  # posts or authors: more than any rule counts, and it keeps a raid linear


class Finding(NamedTuple):
    action: Action
    check: str
    entries: Sequence[Entry]


class Stage(IntFlag):
    """What a group's authors have done together."""

    CROWD = 1
    BAITED = 2
    ALARMING = 4
    DECEPTIVE = 8
    DRILLED = 16


def within(entries: Sequence[Entry], at: float, seconds: float) -> list[Entry]:
    return [entry for entry in entries[-_JUDGED:] if abs(at - entry.at) <= seconds]


def _channels(entries: Sequence[Entry]) -> int:
    return len({entry.post.channel_id for entry in entries})


def pace(posts: Sequence[Entry], entry: Entry) -> Finding | None:
    """Judge one member's latest posts, whatever they say."""
    at = entry.at
    posts = within(posts, at, PACE_SECONDS)
    if _channels(posts) >= 4:
        if _channels(rushed := within(posts, at, 5)) >= 5:
            return Finding(Action.DELETE, "spread", rushed)
        if entry.alarming and _channels(alarming := [p for p in posts if p.alarming]) >= 4:
            return Finding(Action.DELETE, "spread", alarming)
        if entry.baited and _channels(baited := [p for p in posts if p.baited]) >= 6:
            return Finding(Action.DELETE, "spread", baited)
    posts = within(posts, at, 10)
    if len(rushed := within(posts, at, 4)) >= 15:
        return Finding(Action.DELETE, "flood", rushed)
    if entry.alarming and sum(p.alarming for p in within(posts, at, 3)) >= 6:
        return Finding(Action.DELETE, "flood", [p for p in posts if p.alarming])
    return Finding(Action.FLAG, "flood", posts) if len(posts) >= 12 else None


def spread(copies: Sequence[Entry], entry: Entry, by_picture: bool) -> Finding | None:
    """Judge one member's copies in several channels."""
    channels = _channels(copies)
    if channels < 3:
        return None
    shows = by_picture or entry.links
    wary = entry.invites or (entry.baited and _is_new(entry))
    hasty = wary and _channels(within(copies, entry.at, PACE_SECONDS)) >= 3
    if entry.alarming or (shows and (hasty or channels >= 4)):
        return Finding(Action.DELETE, "spread", copies)
    if shows or entry.sketch or entry.post.attachments or channels >= 8:
        return Finding(Action.FLAG, "spread", copies)
    return None


def flood(copies: Sequence[Entry], entry: Entry, by_picture: bool) -> Finding | None:
    """Judge one member's copies, wherever they are."""
    if len(copies) < 4:
        return None
    if entry.alarming and entry.baited:
        return Finding(Action.DELETE, "flood", copies)
    if by_picture:
        same = [*copies]
    elif entry.links:
        same = [copy for copy in copies if copy.links == entry.links]
    else:  # a log's lines are alike, but not the same
        same = [copy for copy in copies if copy.exact == entry.exact]
    distinctive = by_picture or entry.sketch
    if (
        (entry.alarming and len(same) >= (4 if distinctive else 6))
        or (entry.baited and len(same) >= 5)
        or len(within(same, entry.at, 5)) >= 10
    ):
        return Finding(Action.DELETE, "flood", same)
    if entry.alarming:
        return Finding(Action.FLAG, "flood", copies)
    return Finding(Action.FLAG, "flood", same) if distinctive and len(same) >= 5 else None


def _tells(entry: Entry) -> bool:
    """Chants, greetings and popular GIFs are what innocent crowds post."""
    if entry.alarming or entry.baited:
        return True
    return entry.sketch is not None and not entry.links and entry.sketch.detail.size >= 5


def _is_new(entry: Entry) -> bool:
    return entry.post.standing == Standing.STRANGER


def _is_not_regular(entry: Entry) -> bool:
    return entry.post.standing < Standing.REGULAR


def _is_alarming(entry: Entry) -> bool:
    return entry.alarming and _is_not_regular(entry) and bool(entry.sketch or entry.pictures)


# A stage is reached when this many accounts have posted such a copy, and then covers such copies.
_STAGES: tuple[tuple[Stage, int, Callable[[Entry], bool], Action], ...] = (
    (Stage.DECEPTIVE, 3, lambda entry: entry.deceptive, Action.DELETE),
    (Stage.ALARMING, 4, _is_alarming, Action.DELETE),
    (Stage.BAITED, 8, lambda entry: entry.baited and _is_new(entry), Action.DELETE),
    (Stage.CROWD, 6, lambda entry: _tells(entry) and _is_not_regular(entry), Action.FLAG),
)


def stage_reached(group: Group, entry: Entry) -> int:
    """Return the group's stage, now that this copy has joined it."""
    stage = group.stage
    if len(group.trails) < 3:
        return stage
    for step, accounts, counts, _ in _STAGES:
        if not stage & step and len(group.trails) >= accounts and counts(entry):
            latest = within([trail[-1] for trail in _trails(group)], entry.at, CAMPAIGN_SECONDS)
            if sum(map(counts, latest)) >= accounts:
                stage |= step
    if not stage & Stage.DRILLED and _is_drilled(group, entry):
        stage |= Stage.DRILLED
    return stage


def _trails(group: Group) -> list[list[Entry]]:
    return [*islice(reversed(group.trails.values()), _JUDGED)]


def _is_drilled(group: Group, entry: Entry) -> bool:
    """Many accounts that each repeat it within seconds are run by a program."""
    if len(group.trails) < 10 or len(within(group.trails[entry.post.author_id], entry.at, 10)) < 4:
        return False
    drills = [drill for trail in _trails(group) if len(drill := within(trail, entry.at, 10)) >= 4]
    if len(drills) < 10:
        return False
    everywhere = _channels([copy for drill in drills for copy in drill]) >= 5
    newcomers = sum(_is_new(drill[-1]) for drill in drills) >= 10
    return everywhere or (newcomers and _tells(entry))


def campaign(group: Group, copies: Sequence[Entry]) -> Finding | None:
    """Judge one account's part in what the group has done."""
    entry = copies[-1]
    if group.stage & Stage.DRILLED and len(copies) >= 3:
        return Finding(Action.DELETE, "campaign", copies)
    for step, _, counts, action in _STAGES:
        if group.stage & step and counts(entry):
            return Finding(action, "campaign", copies)
    return None


def repetition(group: Group, entry: Entry, at: float) -> list[Finding | None]:
    """Judge the copies by this entry's author."""
    trail = group.trails[entry.post.author_id]
    findings = []
    if group.stage and (copies := within(trail, at, CAMPAIGN_SECONDS)):
        findings.append(campaign(group, copies))
    if len(trail) >= 3:
        copies = within(trail, at, MEMBER_SECONDS)
        findings += [rule(copies, entry, group.kind == PICTURE) for rule in (spread, flood)]
    return findings
