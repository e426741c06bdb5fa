"""`dechaff run`"""

import re
import signal
from typing import Annotated

import typer

from dechaff.cli.options import ConfigOption, complain
from dechaff.core.errors import DechaffError

NEEDS_A_PERSON = 78  # EX_CONFIG: docs/dechaff.service does not restart on it
TRY_LATER = 75  # EX_TEMPFAIL
_MAX_SHARDS = 10_000


def run(
    shard_ids: Annotated[
        str | None,
        typer.Option(metavar="IDS", help="The shards for this process, such as 0,1 or 0-3."),
    ] = None,
    shard_count: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=_MAX_SHARDS, help="Shards in all. Without it, Discord chooses."
        ),
    ] = None,
    metrics_port: Annotated[
        int | None,
        typer.Option(
            metavar="PORT", min=0, max=65535, help="Serve metrics here, whatever the config says."
        ),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Run the bot, with the token in DISCORD_TOKEN, and print its invite link."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until it connects there is nothing to finish
    import asyncio
    import gc
    import logging

    gc.disable()  # until the imports are done, which make no garbage to look for
    from dechaff.config import find_config
    from dechaff.runner.client import Client
    from dechaff.runner.logs import log_to_stderr
    from dechaff.runner.process import serve
    from dechaff.runner.refusals import Unreachable, read_token
    from dechaff.store.database import StoreUnavailable

    try:
        shards = None if shard_ids is None else _shards(shard_ids, shard_count)
        token = read_token()
        log_to_stderr(token)
        asyncio.run(serve(Client(shards, shard_count), token, find_config(config), metrics_port))
    except DechaffError as error:
        complain(error)
        passing = isinstance(error, Unreachable | StoreUnavailable)
        raise typer.Exit(TRY_LATER if passing else NEEDS_A_PERSON) from None
    except Exception:
        logging.getLogger(__name__).exception("The bot failed")
        raise typer.Exit(1) from None


def _shards(written: str, count: int | None) -> list[int]:
    if count is None:
        raise DechaffError("--shard-ids needs --shard-count, the same for every process")
    shards: set[int] = set()
    for part in written.replace(",", " ").split() or [""]:
        match = re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", part)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span or span[-1] >= count:
            raise DechaffError(
                f"--shard-ids takes numbers from 0 to {count - 1}, with commas or as a range"
            )
        shards.update(span)
    return sorted(shards)
