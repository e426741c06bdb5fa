"""What differs between the two databases."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, Protocol

from sqlalchemy.ext.asyncio import AsyncEngine

from dechaff.core.errors import DechaffError

PATIENCE_SECONDS = 2
MIGRATION_PATIENCE_SECONDS = 300  # another process may be migrating a large database

Purpose = Literal["read", "write", "migrate"]


class StoreUnavailable(DechaffError):
    """The database is locked, full or away. Trying again later may work."""


class Backend(Protocol):
    name: str  # safe to show: holds no password
    readers: int
    writers: int
    begin_timeout: float | None  # where the driver itself would wait on a silent server

    def engine(self, purpose: Purpose) -> AsyncEngine:
        """For "migrate", each transaction excludes every other process's."""

    def attach(self, *, create: bool) -> None:
        """Make sure that there is a database to look into."""

    def adopt(self) -> None:
        """Set up a database that has been found to be ours, or empty."""

    def back_up(self, revision: str) -> None:
        """Keep a copy of a database that is about to be migrated."""

    def compact(self) -> None:
        """Rid the files of every trace of deleted rows."""

    def check_present(self) -> None:
        """Refuse a transaction that would seem to work, and be lost."""

    def outage(self, error: Exception) -> str | None:
        """Say how the database is unavailable, if that is what an error means."""


@contextmanager
def reporting_outages(backend: Backend) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if reason := backend.outage(error):
            # The driver's own words can hold a password or a member's text.
            raise StoreUnavailable(f"the database {backend.name} {reason}") from None
        raise
