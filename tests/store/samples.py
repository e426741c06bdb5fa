"""Rows for the store's tests."""

from sqlalchemy import JSON, Boolean, Double, Integer, LargeBinary, insert, select

from dechaff.core.lesson import Lesson
from dechaff.store import lessons, tables

BIG_ID = 2**63 - 1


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
