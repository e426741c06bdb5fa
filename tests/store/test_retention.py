from dechaff.core.lesson import text_key
from dechaff.core.settings import DAY
from dechaff.store import cases, guilds, lessons, marks, retention, tables
from dechaff.store.database import Database
from dechaff.store.retention import RECORD_DAYS, UNDO_DAYS
from tests.store.samples import GUILD, a_mark, add_case, contents, labels, teach


async def test_an_expired_case_keeps_nothing_that_a_member_wrote(database):
    async with database.write() as db:
        old = await add_case(db, appeal="微信", card_id=5, card_due=False)
        await cases.keep_file(db, old.messages[0], 0, b"abc")
        assert not await retention.expire_cases(db, 99)
        assert await cases.open_file(db, GUILD, old.case.id) == old
        await retention.expire_cases(db, 101)
        assert (await cases.get(db, GUILD, old.case.id)).card_due
    everything = repr(await contents(database))
    assert not any(trace in everything for trace in ("微信", "abc", "bad.example"))


async def test_expired_text_is_gone_from_the_file(path):
    database = await Database.open(str(path))
    async with database.write() as db:
        await add_case(db)
    async with database.write() as db:
        await retention.expire_cases(db, 101)
    await database.close()
    assert "加微信".encode() not in path.read_bytes()


async def test_records_expire_but_lessons_never(database):
    await teach(database, kept="spam", forgotten="spam")
    async with database.write() as db:
        edits = await lessons.plan_forgetting(db, 1, [text_key("forgotten")])
        await lessons.apply(db, 1, edits, 2.0, None, "forget")
        await marks.put(db, [a_mark("a")])
        await guilds.count_screened(db, {(1, 0, "en"): 1})
        await add_case(db, expires_at=None)
        await retention.expire_records(db, (UNDO_DAYS + 1) * DAY + 0.5)
        assert await marks.load(db, 1) == []
        assert (await guilds.get(db, 1)).revision == 2
    stored = await contents(database)
    assert [row["text"] for row in stored[tables.history.name]] == [None, None]
    assert stored[tables.cases.name] and stored[tables.activity.name]

    async with database.write() as db:
        await retention.expire_records(db, (RECORD_DAYS + 1) * DAY + 0.5)
    left = {name for name, rows in (await contents(database)).items() if rows}
    assert left == {tables.guilds.name, tables.lessons.name}
    assert await labels(database) == {"kept": "spam"}


async def test_dropping_a_server_spares_the_others(database):
    await teach(database, GUILD, a="spam")
    await teach(database, 1, b="spam")
    async with database.write() as db:
        await guilds.put(db, GUILD, left_at=5.0)
        assert await retention.departures(db) == {GUILD: 5.0, 1: None}
        await retention.drop_server(db, GUILD)
    assert (await labels(database, GUILD), await labels(database)) == ({}, {"b": "spam"})
