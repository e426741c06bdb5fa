"""Reasons to think twice about a lesson, found before it counts."""

import asyncio
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.model import Base, Model
from dechaff.core.reading import read
from dechaff.core.settings import Level
from dechaff.core.sketch import sketch
from dechaff.service.servers import Servers

_CONTRADICTING = 0.7  # similarity
_MUCH_CHAT = 0.01
_LEAST_HITS = 3
_ROWS_TRIED = 40
_PIECE = re.compile(r"[\u3400-\u9fff]|\w+")


class Caution(NamedTuple):
    contradicts: int  # how many lessons much like it say the opposite
    suspect_chat: int  # how many more sampled messages it would get flagged, if that is many
    sample_size: int
    everyday: bool  # a member's stock phrase, which others will say in good faith


async def caution(
    servers: Servers, guild_id: int, lesson: Lesson, *, from_member: bool = False
) -> Caution | None:
    server = await servers.get(guild_id)
    detector, key = server.detector, text_key(lesson.text)
    if detector.known.labels.get(key) == lesson.label:
        return None
    reading = read(lesson.text)
    outline = sketch(reading)
    contradicts = sum(
        other != key
        and similarity >= _CONTRADICTING
        and (detector.known.labels[other] == NORMAL) != (lesson.label == NORMAL)
        for other, similarity in (detector.known.lessons.nearest(outline, 10) if outline else ())
    )
    chat = [entry.text for entry in detector.budget.sample.values() if entry.text != lesson.text]
    hits, everyday = 0, False
    if lesson.label != NORMAL:
        everyday = from_member and outline is None and detector.model.score(reading).margin < 0
        if chat:
            level = server.rules().settings.level
            hits = await asyncio.to_thread(_newly_suspect, servers.base, lesson, chat, level)
    return (
        Caution(contradicts, hits, len(chat), everyday) if contradicts or hits or everyday else None
    )


async def doubtful_row(
    servers: Servers, guild_id: int, rows: Sequence[Lesson]
) -> tuple[Lesson, Caution] | None:
    """Try an even sample of a file. A file is seldom wrong in one row only."""
    for lesson in rows[:: len(rows) // _ROWS_TRIED + 1]:
        if warning := await caution(servers, guild_id, lesson):
            return lesson, warning
        await asyncio.sleep(0)
    return None


def _newly_suspect(base: Base, lesson: Lesson, chat: Sequence[str], level: Level) -> int:
    """Try the lesson by itself, so that the trial is as quick in a server that has 50,000."""
    many = max(_LEAST_HITS, _MUCH_CHAT * len(chat))
    taught = set(_PIECE.findall(lesson.text.lower()))

    def is_mostly_taught(text: str) -> bool:
        pieces = _PIECE.findall(text.lower())
        return 2 * sum(piece in taught for piece in pieces) > len(pieces)

    exposed = list(islice(filter(is_mostly_taught, chat), 500))
    if len(exposed) < many:
        return 0
    readings = [read(text) for text in exposed]

    def flagged(model: Model) -> int:
        flag = model.thresholds(level).flag
        return sum(
            score.actionable and score.margin >= flag for score in map(model.score, readings)
        )

    more = flagged(Model.taught(base, [lesson])) - flagged(Model(base))
    return more if more >= many else 0
