import asyncio
import traceback
from contextlib import suppress

import pytest
from sqlalchemy import delete, make_url, text
from sqlalchemy.exc import IntegrityError

from dechaff.core.errors import DechaffError
from dechaff.store import guilds, tables
from dechaff.store.database import Database, StoreUnavailable
from tests.store.samples import contents, fill_every_table, labels, teach


async def revise(database):
    async with database.write() as db:
        return await guilds.revise(db, 1)


async def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(KeyError):
        async with database.write() as db:
            await guilds.revise(db, 1)
            raise KeyError
    assert await revise(database) == 1


async def test_a_cancelled_transaction_frees_its_lock(database):
    for turns in range(0, 60, 3):
        task = asyncio.create_task(revise(database))
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
        assert await revise(database) + 1 == await revise(database)


async def test_writers_in_two_processes_take_turns(database, location, open_database):
    both = [database, await open_database(location)]
    revisions = await asyncio.gather(*(revise(one) for one in both * 20))
    assert sorted(revisions) == list(range(1, 41))


async def test_a_reader_keeps_one_view_and_no_writer_holds_it_up(database):
    async with database.read() as reading:
        async with database.write() as writing:
            await guilds.revise(writing, 1)
            assert (await guilds.get(reading, 1)).revision == 0
        assert (await guilds.get(reading, 1)).revision == 0


async def test_deleting_a_server_deletes_all_that_is_held_about_it(database):
    await fill_every_table(database)
    assert all((await contents(database)).values())
    async with database.write() as db:
        await db.execute(delete(tables.guilds))
    assert not any((await contents(database)).values())


async def test_a_faulty_statement_is_no_outage_and_hides_its_values(database):
    row = {"guild_id": 1, "key": "k", "text": "private", "label": "spam", "taught_at": 0}
    with pytest.raises(IntegrityError) as error:
        async with database.write() as db:
            await db.execute(tables.lessons.insert(), row)
    assert "private" not in str(error.value)


async def test_a_lock_fails_the_whole_queue_and_passes(
    impatient, database, location, open_database
):
    other = await open_database(location)
    async with other.write() as db:
        await guilds.revise(db, 1)
        queued = asyncio.gather(*(revise(database) for _ in range(1000)), return_exceptions=True)
        failures = await asyncio.wait_for(queued, 30)  # they would need 100 s one after another
    assert all(isinstance(one, StoreUnavailable) and "locked" in str(one) for one in failures)
    assert await revise(database) == 2


async def test_a_full_file_loses_nothing_and_recovers(path, open_database):
    database = await open_database(path)
    await teach(database, kept="spam")
    async with database.write() as db:
        await db.execute(text("PRAGMA max_page_count = 1"))
    with pytest.raises(StoreUnavailable, match="full") as error:
        await teach(database, **{"private" * 2000: "spam"})
    assert "privateprivate" not in "".join(traceback.format_exception(error.value))
    async with database.write() as db:
        await db.execute(text("PRAGMA max_page_count = 100000"))
    await teach(database, later="spam")
    assert await labels(database) == {"kept": "spam", "later": "spam"}


async def test_nothing_is_acknowledged_while_the_file_is_away(path, open_database):
    database = await open_database(path)
    await revise(database)
    away = path.rename(path.with_name("away"))
    with pytest.raises(StoreUnavailable, match="moved"):
        await revise(database)
    assert not path.exists()
    away.rename(path)
    assert await revise(database) == 2


async def test_the_files_are_private_and_commits_durable(tmp_path, open_database):
    folder = tmp_path / "odd ?#% 名"
    database = await open_database(folder / "a?b.db")
    async with database.write() as db:
        assert await db.scalar(text("PRAGMA journal_mode")) == "wal"
        assert await db.scalar(text("PRAGMA synchronous")) == 2
    modes = {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()}
    assert modes == dict.fromkeys(["a?b.db", "a?b.db-wal", "a?b.db-shm"], 0o600)


class Relay:
    """Stands between the store and PostgreSQL, to be cut or silenced."""

    def __init__(self, url):
        self.url, self.flowing, self.ends = make_url(url), asyncio.Event(), []

    async def start(self, port=0):
        self.flowing.set()
        self.server = await asyncio.start_server(self._serve, "127.0.0.1", port)
        self.port = self.server.sockets[0].getsockname()[1]
        return self.url.set(host="127.0.0.1", port=self.port).render_as_string(False)

    def cut(self):
        self.server.close()
        for end in self.ends:
            end.transport.abort()

    async def _serve(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection(self.url.host, self.url.port or 5432)
        self.ends += [writer, far_writer]
        await asyncio.gather(self._pass(reader, far_writer), self._pass(far_reader, writer))

    async def _pass(self, reader, writer):
        with suppress(OSError):
            while data := await reader.read(65536):
                await self.flowing.wait()
                writer.write(data)
        writer.close()


async def test_postgres_may_go_away_or_fall_silent(postgres_url):
    if not make_url(postgres_url).host:
        pytest.skip("needs PostgreSQL over TCP")
    relay = Relay(postgres_url)
    database = await Database.open(await relay.start())
    with pytest.raises(StoreUnavailable, match="cannot be reached"):
        async with database.write() as db:
            await guilds.revise(db, 1)
            relay.cut()
    with pytest.raises(StoreUnavailable, match="cannot be reached"):
        await revise(database)
    await relay.start(relay.port)
    assert await revise(database) == 1
    relay.flowing.clear()
    with pytest.raises(StoreUnavailable, match="cannot be reached"):
        await asyncio.wait_for(revise(database), 20)
    relay.flowing.set()
    assert await revise(database) == 2
    await database.close()
    relay.cut()


@pytest.mark.parametrize(
    "part", [{"username": "nobody"}, {"database": "no_such_database"}, {"query": {"sslmod": "x"}}]
)
async def test_a_wrong_url_names_its_cause_and_not_its_password(postgres_url, part):
    url = make_url(postgres_url).set(password="hunter2", **part).render_as_string(False)
    with pytest.raises(DechaffError, match=r"login|does not exist|not valid") as error:
        await Database.open(url)
    assert "hunter2" not in str(error.value)
