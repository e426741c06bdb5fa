import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from dechaff.core.errors import DechaffError
from dechaff.store import backup, tables
from dechaff.store.database import Database
from dechaff.store.migrations import VERSION_TABLE, known_revisions
from tests.store.samples import labels, teach

OPEN = """
import asyncio, sys
from dechaff.store.database import Database
async def main():
    await (await Database.open(sys.argv[1])).close()
asyncio.run(main())
print("alembic" in sys.modules)
"""
NEXT_RELEASE = """
import os
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9000", "{latest}"
def upgrade():
    with op.batch_alter_table("dechaff_guilds", recreate="always") as table:
        table.add_column(sa.Column("added", sa.Integer))
    if os.environ.get("DIE"):
        op.execute("DELETE FROM dechaff_lessons")
        os._exit(9)
"""


def query(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(sql).fetchall()


def start(script, location, **options):
    command = [sys.executable, "-c", script, str(location)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


async def test_the_migrations_make_the_tables(database):
    def differences(connection):
        options = {"version_table": VERSION_TABLE}
        return compare_metadata(
            MigrationContext.configure(connection, opts=options), tables.metadata
        )

    async with database.read() as db:
        assert await db.run_sync(differences) == []


def test_processes_may_start_together_and_later_ones_skip_alembic(location):
    together = [start(OPEN, location) for _ in range(3)]
    assert "True\n" in [process.communicate()[0] for process in together]
    assert [process.returncode for process in together] == [0, 0, 0]
    assert start(OPEN, location).communicate()[0] == "False\n"


async def test_a_newer_or_foreign_schema_is_refused(database, location):
    async with database.write() as db:
        await db.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '9999'"))
    with pytest.raises(DechaffError, match="newer release"):
        await Database.open(location)
    async with database.write() as db:
        await db.execute(text(f"DROP TABLE {VERSION_TABLE}"))
    with pytest.raises(DechaffError, match="did not make"):
        await Database.open(location)


@pytest.mark.parametrize("foreign_table", [True, False])
async def test_a_refused_file_is_untouched(path, foreign_table):
    if foreign_table:
        query(path, "CREATE TABLE dechaff_lessons (theirs)")
    else:
        path.write_text("someone's notes\n" * 100)
    before = (path.read_bytes(), path.stat().st_mode)
    with pytest.raises(DechaffError, match=r"did not make|not a SQLite file"):
        await Database.open(str(path))
    assert (path.read_bytes(), path.stat().st_mode) == before
    assert list(path.parent.iterdir()) == [path]


async def test_a_host_bots_tables_can_share_the_file(path, open_database):
    query(path, "CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num")
    database = await open_database(path)
    await teach(database, a="spam")
    saved = await backup.back_up(str(path))
    query(path, "INSERT INTO alembic_version VALUES ('later')")
    await backup.restore(str(path), saved)
    assert query(path, "SELECT * FROM alembic_version") == [("theirs",), ("later",)]


async def test_a_migration_backs_up_first_and_survives_a_kill(path, tmp_path, monkeypatch):
    database = await Database.open(str(path))
    await teach(database, kept="spam")
    await database.close()

    latest = known_revisions()[-1]
    release = tmp_path / "release" / "dechaff"
    source = Path(tables.__file__).parents[1]
    for package in ("core", "store"):
        shutil.copytree(source / package, release / package)
    (release / "__init__.py").touch()
    (release / "store/migrations/versions/9000_next.py").write_text(
        NEXT_RELEASE.format(latest=latest)
    )

    async def open_in_next_release():
        process = start(OPEN, path, cwd=release.parent)
        await asyncio.to_thread(process.communicate)
        return process.returncode

    state = f"SELECT text, version_num FROM dechaff_lessons, {VERSION_TABLE}"
    monkeypatch.setenv("DIE", "1")
    assert await open_in_next_release() == 9
    assert query(path, state) == [("kept", latest)]
    monkeypatch.delenv("DIE")
    assert await open_in_next_release() == 0
    assert query(path, state) == [("kept", "9000")]
    assert query(f"{path}.{latest}.bak", state) == [("kept", latest)]


async def test_a_database_of_the_first_release_opens(path, open_database):
    shutil.copy(Path(__file__).parent / "fixtures" / "0.1.0.db", path)
    database = await open_database(path)
    await teach(database, later="spam", at=2e9)
    assert await labels(database) == {"早上好": "normal", "free nitro": "scam", "later": "spam"}
