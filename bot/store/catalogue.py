"""Searching lessons and fingerprints, as far as one reader may see them."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, func, literal, null, select, union, union_all
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.tables import lessons, marks

LESSON, FINGERPRINT = "lesson", "fingerprint"


class Search(NamedTuple):
    words: str = ""
    label: str = ""
    by: int | None = None
    kind: str = ""  # LESSON, FINGERPRINT, or both
    key: str = ""


class Entry(NamedTuple):
    key: str
    kind: str  # LESSON, or a kind of mark
    text: str  # a fingerprint has none
    label: str
    by: int | None
    at: float
    author_id: int | None
    channel_id: int | None
    case_id: int | None
    expires_at: float | None


async def channels(db: AsyncConnection, guild_id: int) -> list[int]:
    """Return every channel that a lesson or a fingerprint came from."""
    each = (
        select(table.c.channel_id).where(
            table.c.guild_id == guild_id, table.c.channel_id.is_not(None)
        )
        for table in (lessons, marks)
    )
    return list(await db.scalars(union(*each)))


def visible(readable: Collection[int]) -> ColumnElement[bool]:
    """Typed and imported lessons come from no channel, so every moderator sees them."""
    return lessons.c.channel_id.is_(None) | lessons.c.channel_id.in_(readable)


def _matching(guild_id: int, readable: Collection[int], search: Search) -> Any:
    taught = select(
        lessons.c.key,
        literal(LESSON, Text).label("kind"),
        lessons.c.text,
        lessons.c.label,
        lessons.c.taught_by.label("by"),
        lessons.c.taught_at.label("at"),
        lessons.c.author_id,
        lessons.c.channel_id,
        null().label("case_id"),
        null().label("expires_at"),
    ).where(lessons.c.guild_id == guild_id, visible(readable))
    marked = select(
        marks.c.key,
        marks.c.kind,
        literal("", Text).label("text"),
        marks.c.label,
        marks.c.marked_by.label("by"),
        marks.c.marked_at.label("at"),
        marks.c.author_id,
        marks.c.channel_id,
        marks.c.case_id,
        marks.c.expires_at,
    ).where(marks.c.guild_id == guild_id, marks.c.channel_id.in_(readable))
    for word in search.words.split():
        taught = taught.where(lessons.c.text.icontains(word, autoescape=True))
        in_case = marks.c.case_id.cast(Text) == word.lstrip("#")
        marked = marked.where(in_case | marks.c.label.icontains(word, autoescape=True))
    kinds: dict[str, Any] = {LESSON: taught, FINGERPRINT: marked}
    found = (kinds[search.kind] if search.kind else union_all(taught, marked)).subquery()
    wanted = {"label": search.label, "by": search.by, "key": search.key}
    return select(found).where(*(found.c[name] == value for name, value in wanted.items() if value))


async def find(
    db: AsyncConnection,
    guild_id: int,
    readable: Collection[int],
    search: Search,
    most: int,
    skip: int = 0,
) -> list[Entry]:
    """Newest first. Words are sought in a lesson's text, and a fingerprint's category and case."""
    query = _matching(guild_id, readable, search)
    columns = query.selected_columns
    query = query.order_by(columns.at.desc(), columns.key, columns.kind).limit(most).offset(skip)
    return [Entry(*row) for row in await db.execute(query)]


async def count(
    db: AsyncConnection, guild_id: int, readable: Collection[int], search: Search
) -> int:
    matching = _matching(guild_id, readable, search).subquery()
    return await db.scalar(select(func.count()).select_from(matching)) or 0
