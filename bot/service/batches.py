"""Teaching many lessons at once: a file's, or a channel's recent chat."""

import asyncio
from collections.abc import Sequence

from dechaff import lesson_files
from dechaff.core.lesson import MAX_LESSON_CHARACTERS, NORMAL, Lesson
from dechaff.core.post import Post
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.service import teaching
from dechaff.service.servers import Servers
from dechaff.service.teaching import Taught
from dechaff.store import cases, lessons, marks, personal, tables
from dechaff.store.lessons import StoredLesson
from dechaff.store.sql import slices


async def import_file(
    servers: Servers, guild_id: int, by: int, data: bytes, name: str, label: str | None
) -> tuple[Taught, int]:
    """Teach all of a file or none of it. Also return how many lessons it holds."""

    def parse(at: float) -> list[StoredLesson]:
        found, origins = lesson_files.read_import(data, name, label)
        return [lessons.imported(lesson, origins.get(lesson.text), by, at) for lesson in found]

    parsed = await asyncio.to_thread(parse, servers.clock())
    return await teaching.teach(servers, guild_id, by, parsed, "import"), len(parsed)


async def teach_chat(servers: Servers, guild_id: int, by: int, posts: Sequence[Post]) -> Taught:
    """Teach posts as normal, but none that is in a case or that moderators have ruled against."""
    known, at = (await servers.get(guild_id)).detector.known, servers.clock()
    async with servers.db.read() as db:
        asked_for_erasure = await personal.requests(db, guild_id)
        marked = {mark.key for mark in await marks.load(db, guild_id)}
        filed = {
            message.id
            for some in slices(post.id for post in posts)
            for message in await cases.find_messages(db, guild_id, tables.messages.c.id.in_(some))
        }
    taught = []
    for post in posts:
        await asyncio.sleep(0)
        if post.id in filed or post.author_id in asked_for_erasure or not post.text.strip():
            continue
        lesson = Lesson(post.text[:MAX_LESSON_CHARACTERS], NORMAL)
        stored = lessons.stored(lesson, by, at, post.author_id, post.channel_id)
        outline = sketch(read(post.text))
        ruled_on = stored.key in known.labels or stored.key in marked
        if not ruled_on and not (outline and known.copy_of(outline)):
            taught.append(stored)
    return await teaching.teach(servers, guild_id, by, taught, "channel")
