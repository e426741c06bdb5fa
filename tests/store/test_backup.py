import pytest
from sqlalchemy import text

from dechaff.core.errors import DechaffError
from dechaff.store import guilds, tables
from dechaff.store.backup import back_up, restore
from dechaff.store.database import Database
from dechaff.store.migrations import VERSION_TABLE
from tests.store.samples import contents, fill_every_table, labels, teach


@pytest.fixture
def location(path):
    return str(path)


async def test_a_backup_holds_what_was_committed_even_during_a_write(
    database, location, open_database
):
    await fill_every_table(database)
    async with database.write() as db:
        await guilds.revise(db, 1)
        saved = await back_up(location)
        committed = await contents(database)
    assert saved.stat().st_mode & 0o777 == 0o600
    assert await contents(await open_database(saved)) == committed


async def test_a_running_bot_sees_a_restore(database, location, open_database):
    await teach(database, old="spam")
    saved = await back_up(location)
    for number in range(3):
        await teach(database, **{f"new{number}": "spam"})
    await teach(database, 2, other="spam")
    before = await contents(database)

    kept = await restore(location, saved)

    assert (await labels(database), await labels(database, 2)) == ({"old": "spam"}, {})
    async with database.write() as db:
        revisions = await guilds.revisions(db, [1, 2])
        assert all(revisions[row["id"]] > row["revision"] for row in before[tables.guilds.name])
        assert await guilds.log_change(db, 1, 0, None, "test") == 6  # no ID comes round again
    assert await contents(await open_database(kept)) == before


@pytest.mark.parametrize("mishap", ["deleted", "overwritten", "one page"])
async def test_a_lost_or_damaged_database_is_restored(path, location, open_database, mishap):
    database = await Database.open(location)
    await fill_every_table(database)
    before = await contents(database)
    await database.close()
    saved = await back_up(location)
    whole = path.read_bytes()
    damaged = b"x" * 5000 if mishap == "overwritten" else whole[:-4096] + b"x" * 4096
    path.unlink() if mishap == "deleted" else path.write_bytes(damaged)

    kept = await restore(location, saved)

    before[tables.guilds.name][0]["revision"] += 1
    assert await contents(await open_database(location)) == before
    assert kept is None if mishap == "deleted" else kept.read_bytes() == damaged


async def test_a_bad_backup_changes_nothing(database, location, path, tmp_path):
    await teach(database, kept="spam")
    cut, newer = await back_up(location), await back_up(location)
    cut.write_bytes(cut.read_bytes()[:20_000])
    other = await Database.open(str(newer))
    async with other.write() as db:
        await db.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    await other.close()
    (tmp_path / "empty").touch()
    causes = {
        cut: "damaged",
        newer: "newer release",
        tmp_path / "empty": "holds nothing",
        tmp_path / "missing": "No such file",
        path: "itself",
    }
    before = await contents(database)
    for source, cause in causes.items():
        with pytest.raises(DechaffError, match=cause):
            await restore(location, source)
    assert await contents(database) == before


async def test_a_backup_never_replaces_the_database(database, location, path):
    with pytest.raises(DechaffError, match="itself"):
        await back_up(location, path.with_name(f"{path.name}-wal"))
