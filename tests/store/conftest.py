"""The store's tests run on SQLite, and on PostgreSQL too when DECHAFF_TEST_POSTGRES holds a URL."""

import os
import uuid

import pytest

from dechaff.store.database import Database


@pytest.fixture
async def postgres_url():
    """An empty schema of its own, in the database that the environment names."""
    url = os.environ.get("DECHAFF_TEST_POSTGRES")
    if not url:
        pytest.skip("DECHAFF_TEST_POSTGRES is not set")
    import asyncpg

    schema = f"test_{uuid.uuid4().hex}"
    connection = await asyncpg.connect(url)
    await connection.execute(f"CREATE SCHEMA {schema}")
    yield f"{url}{'&' if '?' in url else '?'}search_path={schema}"
    await connection.execute(f"DROP SCHEMA {schema} CASCADE")
    await connection.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "dechaff.db"


@pytest.fixture(
    params=["sqlite", "postgres"] if os.environ.get("DECHAFF_TEST_POSTGRES") else ["sqlite"]
)
def location(request, path):
    return str(path) if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
async def open_database():
    """`Database.open`, closing each one afterwards."""
    opened = []

    async def open_database(location):
        opened.append(await Database.open(str(location)))
        return opened[-1]

    yield open_database
    for database in opened:
        await database.close()


@pytest.fixture
async def database(location, open_database):
    return await open_database(location)


@pytest.fixture
def impatient(monkeypatch):
    """Shorten the wait for a lock. Name this before `database`."""
    monkeypatch.setattr("dechaff.store.sqlite.PATIENCE_SECONDS", 0.1)
    monkeypatch.setattr("dechaff.store.postgres.PATIENCE_SECONDS", 0.5)
