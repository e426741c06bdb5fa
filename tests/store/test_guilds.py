from dechaff.store import guilds, marks, tables
from tests.store.samples import BIG_ID, a_mark, contents


async def test_a_server_starts_from_defaults_and_keeps_what_is_put(database):
    async with database.write() as db:
        unknown = await guilds.get(db, BIG_ID)
        await guilds.ensure(db, BIG_ID)
        assert await guilds.get(db, BIG_ID) == unknown
        await guilds.put(db, BIG_ID, floors={"strict:spam": 0.1}, braked=True)
        assert await guilds.revise(db, BIG_ID) == 1
        assert await guilds.get(db, BIG_ID) == unknown._replace(
            revision=1, floors={"strict:spam": 0.1}, braked=True
        )
        assert await guilds.revisions(db, [*range(1200), BIG_ID]) == {BIG_ID: 1}


async def test_settings_keep_their_types_and_clear_by_scope(database):
    values = {
        "paused": False,
        "log_channel": BIG_ID,
        "flag_margin": 0.1,
        "mode": "1",
        "x": [BIG_ID],
    }
    async with database.write() as db:
        await guilds.ensure(db, 1)
        await guilds.override(db, 1, 0, values)
        await guilds.override(db, 1, BIG_ID, {"paused": True, "mode": "watch"})
        await guilds.override(db, 1, BIG_ID, {"paused": None, "mode": "enforce"})
    async with database.read() as db:
        assert await guilds.overrides(db, 1) == {0: values, BIG_ID: {"mode": "enforce"}}
        assert await guilds.overrides(db, 2) == {}


async def test_screened_counts_add_up(database):
    async with database.write() as db:
        await guilds.count_screened(db, {(BIG_ID, 5, "en"): 2, (BIG_ID, 5, "zh"): 1})
        await guilds.count_screened(db, {(BIG_ID, 5, "en"): 3})
    assert [row["screened"] for row in (await contents(database))[tables.activity.name]] == [5, 1]


async def test_a_mark_is_replaced_by_key_and_removed_in_its_server_alone(database):
    old, newer, elsewhere = a_mark("a"), a_mark("b", marked_at=2.0), a_mark("a", guild_id=2)
    async with database.write() as db:
        await guilds.ensure(db, 1)
        await guilds.ensure(db, 2)
        await marks.put(db, [old._replace(label="normal"), elsewhere])
        await marks.put(db, [old, newer])
        assert await marks.load(db, 1) == [newer, old]
        assert await marks.remove(db, 1, tables.marks.c.key == "a") == ["a"]
        assert (await marks.load(db, 1), await marks.load(db, 2)) == ([newer], [elsewhere])
