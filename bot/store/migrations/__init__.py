"""Brings a database's tables up to this release, once, in one transaction."""

import asyncio
import importlib
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import Connection, column, inspect, select, table
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.errors import DechaffError
from dechaff.store.backend import Backend, Purpose, reporting_outages
from dechaff.store.migrations import versions

PREFIX = "dechaff_"
VERSION_TABLE = f"{PREFIX}schema_version"


def known_revisions() -> list[str]:
    """Oldest first. A file's name starts with its revision, so this needs no Alembic."""
    return sorted(module.name[:4] for module in pkgutil.iter_modules(versions.__path__))


async def migrate(backend: Backend, *, create: bool) -> None:
    latest = known_revisions()[-1]
    revision = (
        await stored_revision(backend, create=True) if create else await require_ours(backend)
    )
    await asyncio.to_thread(backend.adopt)
    if revision == latest:
        return
    await asyncio.to_thread(importlib.import_module, "alembic.command")  # too slow for the loop
    async with _transaction(backend, "migrate") as connection:
        revision = await connection.run_sync(_revision, backend.name)  # another may have been first
        if revision != latest:
            if revision is not None:
                await asyncio.to_thread(backend.back_up, revision)
            await connection.run_sync(_upgrade)


async def stored_revision(backend: Backend, *, create: bool = False) -> str | None:
    """None if our tables are not there yet. Refuses tables that this release cannot use."""
    with reporting_outages(backend):
        await asyncio.to_thread(backend.attach, create=create)
        async with _transaction(backend, "read") as connection:
            return await connection.run_sync(_revision, backend.name)


async def require_ours(backend: Backend) -> str:
    if revision := await stored_revision(backend):
        return revision
    raise DechaffError(f"the database {backend.name} holds nothing of dechaff's")


@asynccontextmanager
async def _transaction(backend: Backend, purpose: Purpose) -> AsyncIterator[AsyncConnection]:
    engine = backend.engine(purpose)
    try:
        async with engine.begin() as connection:
            yield connection
    finally:
        await engine.dispose()


def _revision(connection: Connection, name: str) -> str | None:
    ours = [found for found in inspect(connection).get_table_names() if found.startswith(PREFIX)]
    if not ours:
        return None  # a host bot's own tables may be here
    version = select(table(VERSION_TABLE, column("version_num")))
    revision: str | None = connection.scalar(version) if VERSION_TABLE in ours else None
    if revision is None:
        raise DechaffError(
            f"the database {name} has {PREFIX} tables that dechaff did not make: "
            "it was left untouched, so choose another"
        )
    if revision not in known_revisions():
        raise DechaffError(
            f"the database {name} is from a newer release of dechaff: it was left untouched, "
            "so upgrade dechaff, or move it away and restore an older backup"
        )
    return revision


def _upgrade(connection: Connection) -> None:
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "dechaff.store:migrations")
    command.upgrade(settings, "head")
