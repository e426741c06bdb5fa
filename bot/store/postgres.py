"""A PostgreSQL database, which several processes can share."""

import importlib.util
from typing import Any

from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from dechaff.core.errors import DechaffError
from dechaff.store.backend import MIGRATION_PATIENCE_SECONDS, PATIENCE_SECONDS, Purpose

_STATEMENT_SECONDS = 30
_MIGRATION_LOCK = int.from_bytes(b"dechaff")
_AWAY = "cannot be reached: check that it is running, and the URL's host, port and sslmode"
_OUTAGES = {  # by SQLSTATE, or by its class
    "08": _AWAY,
    "22P05": "cannot hold all text: create it with ENCODING UTF8",
    "25006": "is read-only",
    "28": "refused the login: check the URL's user and password",
    "3D": "does not exist: create it first",
    "40": "is locked by another program",
    "42501": "refused permission: make the URL's user its owner",
    "53100": "is full: free some disk space",
    "53": "is out of memory or connections",
    "55P03": "is locked by another program",
    "57": _AWAY,
    "58": "cannot be read or written: check its disk",
}


class Postgres:
    name = "on PostgreSQL"
    readers = 5
    writers = 5
    begin_timeout: float | None = PATIENCE_SECONDS

    def __init__(self, url: str) -> None:
        scheme, _, rest = url.partition("://")
        if scheme.partition("+")[0] not in ("postgresql", "postgres"):
            raise DechaffError("the database must be a SQLite file's path, or a postgresql:// URL")
        if importlib.util.find_spec("asyncpg") is None:
            raise DechaffError("PostgreSQL needs dechaff's postgres extra: install it first")
        self._url = f"postgresql://{rest}"

    def engine(self, purpose: Purpose) -> AsyncEngine:
        engine = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=lambda: self._connect(purpose),
            hide_parameters=True,
            pool_pre_ping=True,
            isolation_level="REPEATABLE READ" if purpose == "read" else "READ COMMITTED",
        )
        if purpose == "migrate":

            @event.listens_for(engine.sync_engine, "begin")
            def lock(connection: Any) -> None:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")

        return engine

    async def _connect(self, purpose: Purpose) -> Any:
        import asyncpg

        is_migration = purpose == "migrate"
        patience = MIGRATION_PATIENCE_SECONDS if is_migration else PATIENCE_SECONDS
        try:
            # asyncpg reads the URL itself, so that sslmode and the PG* variables work as in psql.
            return await asyncpg.connect(
                self._url,
                timeout=PATIENCE_SECONDS,
                command_timeout=None if is_migration else _STATEMENT_SECONDS,
                server_settings={
                    "application_name": "dechaff",
                    "lock_timeout": f"{patience}s",
                    "default_transaction_read_only": "on" if purpose == "read" else "off",
                },
            )
        except (ValueError, asyncpg.UndefinedObjectError, asyncpg.InvalidParameterValueError):
            raise DechaffError(
                "the database URL is not valid: write postgresql://USER:PASSWORD@HOST:5432/NAME, "
                "percent-encode any @ : / # or ? in the password, and check the options after it"
            ) from None

    def attach(self, *, create: bool) -> None:
        """The server's administrator creates the database."""

    def adopt(self) -> None:
        """The server's administrator sets it up."""

    def back_up(self, revision: str) -> None:
        """That is pg_dump's job. A migration is one transaction."""

    def compact(self) -> None:
        """That is autovacuum's job, and the server's log is out of our reach."""

    def check_present(self) -> None:
        """A commit that the server acknowledges is kept."""

    def outage(self, error: Exception) -> str | None:
        if isinstance(error, OSError) or getattr(error, "connection_invalidated", False):
            return _AWAY
        state = getattr(getattr(error, "orig", error), "sqlstate", None) or ""
        return _OUTAGES.get(state) or _OUTAGES.get(state[:2])
