"""Cases, with their messages, kept files and penalties."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Table, bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.records import Case, CaseFile, CaseMessage, Penalty, Status
from dechaff.store.sql import put_rows, slices, stream
from dechaff.store.tables import cases, files, messages, penalties

UPHELD = cases.c.status.in_([Status.CONFIRMED, Status.REMOVED])
_IS_STRIKE = UPHELD | ((cases.c.status == Status.OPEN) & penalties.c.automatic)

# Every deletion waits for these, and building one takes longer than running it.
_ADD = insert(cases).returning(cases.c.id)
_STRIKES = (
    select(penalties.c.user_id, func.count())
    .join(cases)
    .where(cases.c.guild_id + 0 == bindparam("guild"), cases.c.id != bindparam("besides"))
    .where(penalties.c.user_id.in_(bindparam("users")))
    .where(_IS_STRIKE, penalties.c.strike_until > bindparam("now"))
    .group_by(penalties.c.user_id)
)


def row_of(record: Case | CaseMessage | Penalty, names: Iterable[str] = ()) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names or record.__slots__}


async def add(db: AsyncConnection, case: Case) -> None:
    """Store a new case, and give it its ID."""
    row = row_of(case)
    del row["id"]
    case.id = (await db.execute(_ADD, row)).scalar_one()


async def get(db: AsyncConnection, guild_id: int, case_id: int) -> Case | None:
    query = select(cases).where(cases.c.guild_id == guild_id, cases.c.id == case_id)
    row = (await db.execute(query)).mappings().first()
    return Case(**row) if row else None


async def open_file(db: AsyncConnection, guild_id: int, case_id: int) -> CaseFile | None:
    case = await get(db, guild_id, case_id)
    if case is None:
        return None
    return CaseFile(
        case,
        await find_messages(db, guild_id, messages.c.case_id == case_id),
        await find_penalties(db, guild_id, penalties.c.case_id == case_id),
    )


async def change(db: AsyncConnection, case_ids: Collection[int], **values: object) -> None:
    for some in slices(case_ids):
        await db.execute(update(cases).where(cases.c.id.in_(some)).values(**values))


async def claim(
    db: AsyncConnection,
    guild_id: int,
    case_id: int,
    *only_if: ColumnElement[bool],
    **values: object,
) -> bool:
    """Change a case if it is still as expected. Of two who try at once, one succeeds."""
    statement = update(cases).where(cases.c.guild_id == guild_id, cases.c.id == case_id, *only_if)
    return (await db.execute(statement.values(card_due=True, **values))).rowcount == 1


def of_guild(table: Table, guild_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    # Not a join, which SQLite would start from all of the server's cases.
    return (
        select(cases.c.guild_id).where(cases.c.id == table.c.case_id).scalar_subquery() == guild_id
    )


async def find_messages(
    db: AsyncConnection, guild_id: int, *where: ColumnElement[bool]
) -> list[CaseMessage]:
    query = select(messages).where(of_guild(messages, guild_id), *where)
    query = query.order_by(messages.c.case_id, messages.c.at, messages.c.id)
    return [CaseMessage(**row._asdict()) async for rows in stream(db, query) for row in rows]


_FILED = (
    select(messages)
    .where(of_guild(messages, bindparam("guild")), messages.c.id.in_(bindparam("ids")))
    .order_by(messages.c.case_id)
)


async def latest_rows(
    db: AsyncConnection, guild_id: int, message_ids: Iterable[int]
) -> dict[int, CaseMessage]:
    """Return each message as its latest case holds it."""
    return {
        row.id: CaseMessage(**row._asdict())
        for some in slices(message_ids)
        for row in await db.execute(_FILED, {"guild": guild_id, "ids": some})
    }


async def removed_ids(db: AsyncConnection, guild_id: int, message_ids: Iterable[int]) -> set[int]:
    query = select(messages.c.id).where(of_guild(messages, guild_id), ~messages.c.wanted)
    found = [await db.scalars(query.where(messages.c.id.in_(some))) for some in slices(message_ids)]
    return {message_id for some in found for message_id in some}


async def held_elsewhere(db: AsyncConnection, case_id: int) -> set[int]:
    """Return the messages of a case that another case gives reason to keep removed."""
    other = messages.alias()
    same = (other.c.id == messages.c.id) & (other.c.key == messages.c.key)
    stands = UPHELD | ((cases.c.status == Status.OPEN) & other.c.condemned)
    query = select(messages.c.id).join(other, same).join(cases, cases.c.id == other.c.case_id)
    query = query.where(messages.c.case_id == case_id, other.c.case_id != case_id, stands)
    return set(await db.scalars(query))


async def find_penalties(
    db: AsyncConnection, guild_id: int, *where: ColumnElement[bool]
) -> list[Penalty]:
    query = select(penalties).where(of_guild(penalties, guild_id), *where)
    return [Penalty(**row) for row in (await db.execute(query)).mappings()]


async def put_messages(db: AsyncConnection, records: Iterable[CaseMessage]) -> None:
    await put_rows(db, messages, map(row_of, records))


async def put_penalties(db: AsyncConnection, records: Iterable[Penalty]) -> None:
    await put_rows(db, penalties, map(row_of, records))


async def strikes(
    db: AsyncConnection, guild_id: int, user_ids: Collection[int], now: float, besides: int = 0
) -> dict[int, int]:
    """Count each member's live strikes, leaving one case out."""
    asked = {"guild": guild_id, "users": list(user_ids), "now": now, "besides": besides}
    rows = await db.execute(_STRIKES, asked)
    return {user_id: count for user_id, count in rows}


async def condemned_by_author(db: AsyncConnection, case_id: int) -> Counter[int]:
    query = select(messages.c.author_id, func.count())
    query = query.where(messages.c.case_id == case_id, messages.c.condemned)
    rows = await db.execute(query.group_by(messages.c.author_id))
    return Counter({author_id: count for author_id, count in rows})


async def distrusted(
    db: AsyncConnection, guild_id: int, now: float, *where: ColumnElement[bool]
) -> dict[int, float]:
    """Return the members with a confirmed case, and until when it counts against them."""
    query = select(penalties.c.user_id, func.max(penalties.c.strike_until)).join(cases)
    query = query.where(cases.c.guild_id == guild_id, UPHELD, penalties.c.strike_until > now)
    query = query.where(*where).group_by(penalties.c.user_id)
    return {user_id: until async for rows in stream(db, query) for user_id, until in rows}


async def queue(
    db: AsyncConnection, guild_id: int, channel_ids: Collection[int], position: int
) -> tuple[int | None, int]:
    """Return one open case from these channels, most informative first, and how many there are."""
    waiting = (reviewable(guild_id), cases.c.channel_id.in_(channel_ids))
    total = await db.scalar(select(func.count()).where(*waiting)) or 0
    query = select(cases.c.id).where(*waiting).order_by(cases.c.doubt.desc(), cases.c.id.desc())
    return await db.scalar(query.offset(position % max(total, 1)).limit(1)), total


async def queue_channels(db: AsyncConnection, guild_id: int) -> list[int]:
    return list(await db.scalars(select(cases.c.channel_id).where(reviewable(guild_id)).distinct()))


def reviewable(guild_id: int) -> ColumnElement[bool]:
    is_open = (cases.c.guild_id == guild_id) & (cases.c.status == Status.OPEN)
    return is_open & cases.c.expires_at.is_not(None)


async def keep_file(db: AsyncConnection, message: CaseMessage, position: int, data: bytes) -> None:
    place = {"case_id": message.case_id, "message_id": message.id, "position": position}
    await put_rows(db, files, [{**place, "size": len(data), "data": data}])


async def kept_files(db: AsyncConnection, message: CaseMessage) -> dict[int, bytes]:
    """They were kept in whichever of the message's cases removed it."""
    same = select(messages.c.case_id).where(
        messages.c.id == message.id, messages.c.key == message.key
    )
    query = select(files.c.position, files.c.data)
    query = query.where(files.c.case_id.in_(same), files.c.message_id == message.id)
    return {position: data for position, data in await db.execute(query)}


async def kept_bytes(db: AsyncConnection, guild_id: int) -> int:
    return await db.scalar(select(func.sum(files.c.size)).where(of_guild(files, guild_id))) or 0
