"""A SQLite file: private, durable, and open to readers while it is written."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import aiosqlite
from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from dechaff.core.errors import DechaffError
from dechaff.store.backend import (
    MIGRATION_PATIENCE_SECONDS,
    PATIENCE_SECONDS,
    Purpose,
    StoreUnavailable,
)
from dechaff.store.files import replacing

OWNER_ONLY = 0o600

_FILE_SUFFIXES = ("-wal", "-shm", "")
_PRAGMAS = {
    "read": ["query_only = ON"],
    # secure_delete: erased text must not linger in the file's free pages.
    "write": ["synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"],
    # Foreign keys stay off, or rebuilding a table would delete the rows that refer to it.
    "migrate": ["synchronous = FULL", "secure_delete = ON"],
}
_OUTAGES = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_LOCKED: "is locked by another program",
    sqlite3.SQLITE_PROTOCOL: "is locked by another program",
    sqlite3.SQLITE_FULL: "is full: free some disk space",
    sqlite3.SQLITE_IOERR: "cannot be read or written: check the disk and its free space",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check the path, its owner and its permissions",
    sqlite3.SQLITE_READONLY: "is read-only: check the permissions of the file and its folder",
    sqlite3.SQLITE_CORRUPT: "is damaged: bring back a backup with `dechaff restore`",
    sqlite3.SQLITE_NOTADB: "is damaged, or is not a SQLite file",
}


class SQLite:
    readers = 4
    writers = 1
    begin_timeout: float | None = None

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.name = str(path)
        self._inode: int | None = None

    @property
    def uri(self) -> str:
        return f"{self.path.as_uri()}?mode=rw"  # never an empty new file in a lost one's place

    def connect(self) -> closing[sqlite3.Connection]:
        return closing(
            sqlite3.connect(self.uri, timeout=PATIENCE_SECONDS, isolation_level=None, uri=True)
        )

    def engine(self, purpose: Purpose) -> AsyncEngine:
        patience = MIGRATION_PATIENCE_SECONDS if purpose == "migrate" else PATIENCE_SECONDS
        engine = create_async_engine(
            f"sqlite+aiosqlite:///{self.path.name}",
            async_creator=lambda: aiosqlite.connect(
                self.uri, timeout=patience, isolation_level=None, uri=True
            ),
            hide_parameters=True,
        )

        @event.listens_for(engine.sync_engine, "connect")
        def set_pragmas(connection: Any, _record: object) -> None:
            for pragma in _PRAGMAS[purpose]:
                connection.cursor().execute(f"PRAGMA {pragma}")

        @event.listens_for(engine.sync_engine, "begin")
        def begin(connection: Any) -> None:
            # A writer that took its lock late could fail half-way, without waiting.
            connection.exec_driver_sql("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")

        return engine

    def attach(self, *, create: bool) -> None:
        try:
            if create and not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileExistsError):
                    self.path.touch(OWNER_ONLY, exist_ok=False)
            self._inode = self.path.stat().st_ino
        except OSError as error:
            raise StoreUnavailable(
                f"the database {self.name} cannot be opened: {error.strerror}"
            ) from None

    def adopt(self) -> None:
        for suffix in _FILE_SUFFIXES:
            with suppress(FileNotFoundError, PermissionError):
                Path(f"{self.path}{suffix}").chmod(OWNER_ONLY)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:  # SQLite does not wait for this lock itself when processes start together
            try:
                with self.connect() as connection:
                    connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def back_up(self, revision: str) -> None:
        self.copy_to(Path(f"{self.path}.{revision}.bak"))

    def copy_to(self, target: Path) -> None:
        """Write a consistent copy, which appears whole or not at all."""
        with (
            replacing(target) as partial,
            self.connect() as source,
            SQLite(partial).connect() as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, readable anywhere

    def compact(self) -> None:
        # secure_delete misses the copies that moving a row between pages leaves behind.
        with self.connect() as connection:
            connection.execute("VACUUM")
            busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise StoreUnavailable(f"the database {self.name} is being read by another program")

    def owns(self, path: Path) -> bool:
        return str(path.resolve()) in (f"{self.path.resolve()}{end}" for end in _FILE_SUFFIXES)

    def set_aside(self, target: Path) -> None:
        try:
            for suffix in _FILE_SUFFIXES:
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{target}{suffix}")
        except OSError as error:
            raise DechaffError(f"cannot move {self.name} aside: {error.strerror}") from None

    def is_in_use(self) -> bool:
        """Whether another connection is open, even an idle one."""
        with self.connect() as connection:
            try:
                connection.executescript(
                    "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE"
                )
            except sqlite3.OperationalError as error:
                return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False

    def check_present(self) -> None:
        # An open connection would go on writing to a deleted file.
        with suppress(OSError):
            if self.path.stat().st_ino == self._inode:
                return
        raise StoreUnavailable(
            f"the database {self.name} was moved or replaced: put it back, or restart"
        )

    def outage(self, error: Exception) -> str | None:
        code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
        return _OUTAGES.get(code & 0xFF)
