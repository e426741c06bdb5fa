"""`dechaff backup`"""

from pathlib import Path
from typing import Annotated

import typer

from dechaff.cli.options import ConfigOption, ForceOption, read_config, refuse_existing


def backup(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Without it, a dated file beside the database."),
    ] = None,
    force: ForceOption = False,
    config: ConfigOption = None,
) -> None:
    """Copy the SQLite database. The bot can keep running."""
    import asyncio

    from dechaff.store.backup import back_up

    if file:
        refuse_existing(file, force=force)
    print(f"Backed up to {asyncio.run(back_up(read_config(config).database, file))}")
