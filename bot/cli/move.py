"""`dechaff move`"""

from typing import Annotated

import typer

from dechaff.cli.options import ConfigOption, counted, read_config


def move(
    url: Annotated[
        str,
        typer.Argument(
            metavar="URL", help="postgresql://USER@HOST/NAME, with the password in PGPASSWORD."
        ),
    ],
    config: ConfigOption = None,
) -> None:
    """Copy everything from SQLite to an empty PostgreSQL database. Stop the bot first."""
    import asyncio

    from dechaff.store import move, tables

    copied = asyncio.run(move.move(read_config(config).database, url))
    print(
        f"Copied {counted(copied[tables.guilds.name], 'server')} with "
        f"{counted(copied[tables.lessons.name], 'lesson')} and "
        f"{counted(copied[tables.cases.name], 'case')}. The SQLite file still holds them too.\n"
        "Now set `database` in the config to that URL, and start the bot."
    )
