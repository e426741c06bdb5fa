"""`dechaff teach`"""

import time
from pathlib import Path
from typing import Annotated

import typer

from dechaff.cli.options import (
    GUILD,
    ConfigOption,
    LabelOption,
    counted,
    read_config,
    read_file,
    with_database,
)


def teach(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="JSON Lines or CSV with text and label, or one message a line."
        ),
    ],
    guild: Annotated[int, GUILD],
    label: LabelOption = None,
    config: ConfigOption = None,
) -> None:
    """Import lessons into a server, all or none. A running bot takes them up by itself."""
    from dechaff.lesson_files import read_import
    from dechaff.store import lessons
    from dechaff.store.database import Database

    location = read_config(config).database
    taught, origins = read_import(*read_file(file), label)

    async def store(database: Database) -> list[lessons.Edit]:
        async with database.write() as connection:
            return await lessons.import_lessons(connection, guild, taught, time.time(), origins)

    edits = with_database(location, store, create=True)
    relabelled = sum(edit.before is not None for edit in edits)
    print(
        f"Taught server {guild} {counted(len(edits), 'lesson')}: {len(edits) - relabelled:,} new, "
        f"{relabelled:,} relabelled; {len(taught) - len(edits):,} repeated or known already."
    )
