"""A member's own copy of what is held about them, and erasing it."""

import io
import json
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from dechaff.service.changes import changing
from dechaff.service.servers import Servers
from dechaff.store import personal
from dechaff.store.personal import Held


class Erased(NamedTuple):
    held: Held
    case_ids: set[int]  # their cards are now due


async def held(servers: Servers, guild_id: int, user_id: int) -> Held:
    async with servers.db.read() as db:
        return await personal.held(db, guild_id, user_id, servers.clock())


def sources(found: Held) -> set[int]:
    channel_ids = {message.channel_id for message in found.messages}
    channel_ids |= {lesson.channel_id or 0 for lesson in found.lessons}
    return (channel_ids | {lesson.channel_id or 0 for lesson in found.forgotten}) - {0}


def records(found: Held, readable: Collection[int]) -> list[dict[str, object]]:
    """List it all, without who reported or ruled, and without text from a closed channel."""

    def text(written: str, channel_id: int | None) -> dict[str, object]:
        shown = channel_id is None or channel_id in readable
        return {"channel": channel_id and str(channel_id), "text": written if shown else None}

    def time(at: float) -> str:
        return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")

    listed: list[dict[str, object]] = [
        {"kind": "message", "case": message.case_id, "at": time(message.at)}
        | text(message.text, message.channel_id)
        for message in found.messages
    ]
    listed += (
        {"kind": "lesson", "label": lesson.label, "at": time(lesson.taught_at)}
        | text(lesson.text, lesson.channel_id)
        for lesson in found.lessons
    )
    listed += (
        {"kind": "forgotten lesson"} | text(lesson.text, lesson.channel_id)
        for lesson in found.forgotten
    )
    listed += (
        {"kind": "fingerprint", "case": mark.case_id, "expires": time(mark.expires_at)}
        for mark in found.marks
    )
    listed += ({"kind": "appeal", "case": key, "text": why} for key, why in found.appeals.items())
    listed += ({"kind": "report", "case": case_id} for case_id in found.reports)
    return listed


def as_json_lines(listed: Collection[dict[str, object]]) -> bytes:
    data = io.BytesIO()
    for record in listed:
        data.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")
    return data.getvalue()


async def erase(servers: Servers, guild_id: int, user_id: int, by: int) -> Erased:
    """Erase from the store and from memory. `Database.compact` then clears the disk."""
    async with changing(servers, guild_id, by) as change:
        found = await personal.held(change.db, guild_id, user_id, change.at)
        case_ids = await personal.erase(change.db, guild_id, user_id, found)
        await personal.drop_spent_penalties(change.db, guild_id, user_id, change.at)
        await change.log("erase", member=user_id)
        change.needs_reload = bool(found.lessons or found.marks)
    server = change.server
    server.detector.budget.drop_author(user_id)
    server.detector.bursts.forget_author(user_id)
    server.brake.forget_author(user_id)
    for case_id in {message.case_id for message in found.messages}:
        server.incidents.close(case_id)
    return Erased(found, case_ids)
