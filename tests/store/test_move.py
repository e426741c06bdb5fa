import pytest
from sqlalchemy import delete

from dechaff.core.errors import DechaffError
from dechaff.store import guilds, tables
from dechaff.store.database import Database
from dechaff.store.move import move
from tests.store.samples import contents, fill_every_table, teach


async def test_everything_moves_and_ids_go_on(path, postgres_url, open_database):
    source = await Database.open(str(path))
    await fill_every_table(source)
    await teach(source, 2**63 - 1, **{f"lesson {number}": "spam" for number in range(1200)})
    async with source.write() as db:
        last = await guilds.log_change(db, 7, 0, None, "test")
        await db.execute(delete(tables.changes).where(tables.changes.c.id == last))
    before = await contents(source)
    with pytest.raises(DechaffError, match="stop the bot"):
        await move(str(path), postgres_url)
    await source.close()

    copied = await move(str(path), postgres_url)

    target = await open_database(postgres_url)
    after = await contents(target)
    for name, rows in before.items():
        assert sorted(map(repr, after[name])) == sorted(map(repr, rows))
        assert copied[name] == len(rows)
    async with target.write() as db:
        assert await guilds.log_change(db, 7, 0, None, "test") == last + 1
    with pytest.raises(DechaffError, match="empty one"):
        await move(str(path), postgres_url)
