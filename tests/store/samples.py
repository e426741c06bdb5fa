"""Rows for the store's tests."""

from sqlalchemy import JSON, Boolean, Double, Integer, LargeBinary, insert, select

from dechaff.core.lesson import Lesson
from dechaff.core.post import Attachment
from dechaff.core.verdict import Action, Signal
from dechaff.store import cases, guilds, lessons, tables
from dechaff.store.marks import StoredMark
from dechaff.store.records import Case, CaseFile, CaseMessage, Penalty

BIG_ID = 2**63 - 1
GUILD, CHANNEL, AUTHOR, MESSAGE = range(BIG_ID - 4, BIG_ID)


def a_mark(key, **values):
    mark = StoredMark(1, key, "text", b"\0\xff", "spam", 1, AUTHOR, CHANNEL, BIG_ID, 1.0, 100.0)
    return mark._replace(**values)


async def add_case(db, **values):
    """Store a case with one message and one penalty."""
    usual = {
        "guild_id": GUILD,
        "at": 1.5,
        "channel_id": CHANNEL,
        "action": Action.DELETE,
        "enforced": True,
        "category": "scam",
        "margin": 0.1,
        "doubt": 0.5,
        "language": "zh",
        "signals": [Signal("blocked_link", Action.DELETE, 1.0, "bad.example")],
        "words": [["微信\0", 1.5]],
        "expires_at": 100.0,
    }
    case = Case(**usual | values)
    await guilds.ensure(db, case.guild_id)
    await cases.add(db, case)
    message = CaseMessage(
        case_id=case.id,
        id=MESSAGE,
        channel_id=case.channel_id,
        author_id=AUTHOR,
        author_name="名",
        at=1.5,
        key="key",
        text="加微信",
        content="加微信",
        title="",
        parts=["forward"],
        attachments=[Attachment("a.png", "https://cdn.example/a.png", 3, True)],
        live_ids=[MESSAGE],
        condemned=True,
    )
    penalty = Penalty(case_id=case.id, user_id=AUTHOR, strike_until=50.0, automatic=case.enforced)
    await cases.put_messages(db, [message])
    await cases.put_penalties(db, [penalty])
    return CaseFile(case, [message], [penalty])


async def teach(database, guild_id=1, at=1.0, **labels):
    async with database.write() as db:
        taught = [Lesson(text, label) for text, label in labels.items()]
        return await lessons.import_lessons(db, guild_id, taught, at)


async def labels(database, guild_id=1):
    async with database.read() as db:
        return {row.text: row.label for row in await lessons.load(db, guild_id)}


async def fill_every_table(database):
    """One row in each table, with a value in every column."""
    values = {
        JSON: {"词": ["\0", "\ud83d", 1.5, None]},
        Boolean: True,
        Double: 1798782280.123456,
        Integer: 7,
        LargeBinary: bytes(range(256)),
        object: "加微信 😀 '\\",
    }
    async with database.write() as db:
        for table in tables.metadata.sorted_tables:
            row = {
                column.name: next(v for kind, v in values.items() if isinstance(column.type, kind))
                for column in table.columns
            }
            await db.execute(insert(table), row)


async def contents(database):
    async with database.read() as db:
        return {
            name: [row._asdict() for row in await db.execute(select(t).order_by(*t.primary_key))]
            for name, t in tables.metadata.tables.items()
        }
