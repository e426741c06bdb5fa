"""Transactions on SQLite or PostgreSQL, behind one small interface."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Self

from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

from dechaff.store.backend import Backend, StoreUnavailable, reporting_outages
from dechaff.store.migrations import migrate
from dechaff.store.postgres import Postgres
from dechaff.store.sqlite import SQLite

__all__ = ["Database", "StoreUnavailable"]


class Database:
    """A locked, full or absent database raises `StoreUnavailable`, and works again by itself."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._readers = _Queue(backend, backend.engine("read"), backend.readers)
        self._writers = _Queue(backend, backend.engine("write"), backend.writers)

    @classmethod
    async def open(cls, location: str, *, create: bool = True) -> Self:
        """Open a SQLite path or a database URL, and bring its tables up to date."""
        backend = backend_at(location)
        with reporting_outages(backend):
            await migrate(backend, create=create)
        return cls(backend)

    def write(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """One transaction, on disk by the time the block ends. Never nest two."""
        return self._writers.transaction()

    def read(self) -> AbstractAsyncContextManager[AsyncConnection]:
        """One consistent view, which no writer holds up."""
        return self._readers.transaction()

    async def compact(self) -> None:
        """Leave no deleted text on disk. Writers wait meanwhile, so never call it inside one."""
        async with self._writers.turns:
            with reporting_outages(self.backend):
                await asyncio.to_thread(self.backend.compact)

    async def close(self) -> None:
        await self._readers.engine.dispose()
        await self._writers.engine.dispose()


def backend_at(location: str) -> SQLite | Postgres:
    scheme, is_url, rest = location.partition("://")
    if is_url and not scheme.startswith("sqlite"):
        return Postgres(location)
    return SQLite(Path(rest.removeprefix("/") if is_url else location))


class _Queue:
    """Transactions take turns here, so that waiting for our own work is never an outage."""

    def __init__(self, backend: Backend, engine: AsyncEngine, width: int) -> None:
        self.engine = engine
        self._backend = backend
        self.turns = asyncio.Semaphore(width)
        self._last_outage: StoreUnavailable | None = None

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[AsyncConnection]:
        outage_before = self._last_outage
        async with self.turns:
            # Everyone who queued behind a failure shares it, rather than each waiting in turn.
            if self._last_outage and self._last_outage is not outage_before:
                raise StoreUnavailable(*self._last_outage.args)
            try:
                with reporting_outages(self._backend):
                    async with AsyncExitStack() as stack:
                        yield await self._begin(stack)
            except StoreUnavailable as outage:
                self._last_outage = StoreUnavailable(*outage.args)  # without its frames
                raise

    async def _begin(self, stack: AsyncExitStack) -> AsyncConnection:
        self._backend.check_present()
        async with asyncio.timeout(self._backend.begin_timeout):
            return await stack.enter_async_context(self.engine.begin())
