"""Backing up and restoring a SQLite database, while the bot goes on using it."""

import asyncio
import sqlite3
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from dechaff.core.errors import DechaffError
from dechaff.store import tables
from dechaff.store.backend import reporting_outages
from dechaff.store.database import Database, backend_at
from dechaff.store.migrations import require_ours
from dechaff.store.sqlite import SQLite


async def back_up(location: str, target: Path | None = None) -> Path:
    """Copy the database as it stands, unmigrated. Without a target, beside it under the date."""
    live = _sqlite_at(location)
    await require_ours(live)
    target = target or _unused_name(live, "backup")
    if live.owns(target):
        raise DechaffError(f"{target} is the database itself: choose another name")
    with reporting_outages(live):
        await asyncio.to_thread(live.copy_to, target)
    return target


async def restore(location: str, source: Path) -> Path | None:
    """Put a backup's contents in place, all or none. Return where the former ones are kept."""
    live, backup = _sqlite_at(location), SQLite(source)
    if live.owns(source):
        raise DechaffError(f"{source} is the database itself: name a backup")
    if await asyncio.to_thread(_is_damaged, backup):
        raise DechaffError(f"{source} is damaged, or is no backup: nothing was changed")
    await require_ours(backup)

    kept = _unused_name(live, "before-restore")
    existed = live.path.exists()
    damaged = await asyncio.to_thread(_is_damaged, live)
    if damaged:
        await asyncio.to_thread(live.set_aside, kept)
    await (await Database.open(location)).close()

    # An older backup is migrated as a copy, on the volume that is meant for members' text.
    with TemporaryDirectory(dir=live.path.parent) as folder, reporting_outages(live):
        staged = Path(folder, "staged.db")
        await asyncio.to_thread(backup.copy_to, staged)
        await (await Database.open(str(staged))).close()
        await asyncio.to_thread(_replace, live, staged, kept if existed and not damaged else None)
    return kept if existed else None


def _sqlite_at(location: str) -> SQLite:
    backend = backend_at(location)
    if not isinstance(backend, SQLite):
        raise DechaffError("this works on SQLite only: on PostgreSQL, use pg_dump and pg_restore")
    return backend


def _unused_name(live: SQLite, purpose: str) -> Path:
    stem = f"{live.path}.{purpose}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (Path(f"{stem}-{number}.bak" if number > 1 else f"{stem}.bak") for number in count(1))
    return next(name for name in names if not name.exists())


def _is_damaged(file: SQLite) -> bool:
    if not file.path.is_file():
        return False
    with reporting_outages(file):
        try:
            with file.connect() as connection:
                return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                return True
            raise


def _replace(live: SQLite, staged: Path, keep_at: Path | None) -> None:
    """Swap our tables' rows in one transaction. A host bot's own tables stay as they are."""
    guilds = tables.guilds.name
    with live.connect() as db:
        db.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")
        db.execute("ATTACH ? AS staged", [str(staged)])
        db.execute("BEGIN IMMEDIATE")
        if keep_at:
            live.copy_to(keep_at)
        revisions = db.execute(f"SELECT revision, id FROM main.{guilds}").fetchall()
        for table in tables.metadata.sorted_tables:
            if table is not tables.guilds:  # a server that the backup lacks needs its revision too
                db.execute(f"DELETE FROM main.{table.name}")
            columns = ", ".join(f'"{column.name}"' for column in table.columns)
            db.execute(
                f"INSERT OR REPLACE INTO main.{table.name} ({columns}) "
                f"SELECT {columns} FROM staged.{table.name}"
            )
        # A running bot reloads each server whose revision has risen.
        db.executemany(
            f"UPDATE main.{guilds} SET revision = max(revision, ?) WHERE id = ?", revisions
        )
        db.execute(f"UPDATE main.{guilds} SET revision = revision + 1")
        # Old cards' buttons carry IDs, so none that either file has used may come round again.
        used = db.execute("SELECT seq, name FROM staged.sqlite_sequence").fetchall()
        db.executemany("UPDATE main.sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", used)
        db.execute("COMMIT")
