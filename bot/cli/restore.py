"""`dechaff restore`"""

from pathlib import Path
from typing import Annotated

import typer

from dechaff.cli.options import ConfigOption, read_config


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `dechaff backup`.")],
    config: ConfigOption = None,
) -> None:
    """Put a backup in place, keeping a copy of what it replaces. The bot can keep running."""
    import asyncio

    from dechaff.store import backup

    kept = asyncio.run(backup.restore(read_config(config).database, file))
    print(f"Restored {file}.")
    if kept:
        print(f"What it replaced is in {kept}")
