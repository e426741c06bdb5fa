"""`dechaff export`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dechaff.cli.options import (
    GUILD,
    ConfigOption,
    ForceOption,
    counted,
    inert,
    read_config,
    with_database,
    write_file,
)
from dechaff.core.errors import DechaffError


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


def export(
    guild: Annotated[int, GUILD],
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="Without it, standard output.")
    ] = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="Without it: csv for a .csv file, else jsonl."),
    ] = None,
    force: ForceOption = False,
    config: ConfigOption = None,
) -> None:
    """Write a server's lessons in a form that `dechaff teach` reads back."""
    from dechaff.lesson_files import write_lessons
    from dechaff.store import lessons
    from dechaff.store.database import Database

    async def load(database: Database) -> list[lessons.StoredLesson]:
        async with database.read() as connection:
            return await lessons.load(connection, guild)

    stored = with_database(read_config(config).database, load)
    if not stored:
        raise DechaffError(f"server {guild} has no lessons: check its ID")
    as_csv = format == Format.CSV if format else file and file.suffix.lower() == ".csv"
    origins = {row.text: row.origin for row in stored}
    data = write_lessons((row.lesson for row in stored), "csv" if as_csv else "jsonl", origins)
    if file and str(file) != "-":
        write_file(file, data, force=force)
        print(f"Wrote {counted(len(stored), 'lesson')} to {file}.")
    elif sys.stdout.isatty():
        print(*map(inert, data.decode("utf-8-sig").splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(data)
