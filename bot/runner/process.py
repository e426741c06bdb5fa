"""From logging in to the last drained task."""

import asyncio
import logging
import signal
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from dechaff.cogs import install
from dechaff.runner import memory
from dechaff.runner.client import Client, invite_link
from dechaff.runner.refusals import explaining_refusals

log = logging.getLogger(__name__)

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# While a thread refits a model, the event loop waits this long for the GIL at every step.
_SWITCH_SECONDS = 0.0005


async def serve(
    bot: Client, token: str, config_path: Path | None, metrics_port: int | None = None
) -> None:
    """Moderate until a signal comes, or until Discord refuses the bot for good."""
    memory.keep_little_spare()
    async with bot, AsyncExitStack() as stack:
        with explaining_refusals():
            await bot.login(token)
        print(f"Invite the bot to a server: {invite_link(bot)}", flush=True)
        memory.shorten_pauses()
        sys.setswitchinterval(_SWITCH_SECONDS)
        desk = await install(bot, config_path)
        memory.give_back_now()
        settings = desk.servers.config.metrics
        if settings.enabled or metrics_port is not None:
            from dechaff.runner.metrics import Metrics

            port = settings.port if metrics_port is None else metrics_port
            await stack.enter_async_context(Metrics(bot, desk).serving(settings.host, port))
        for chore in (bot.publish_commands(), memory.sweep_when_grown()):
            stack.callback(asyncio.create_task(chore).cancel)
        with explaining_refusals():
            await _connect_until_signal(bot)
    log.info("Stopped")


async def _connect_until_signal(bot: Client) -> None:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def stop(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stopping.set)

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    connection, signalled = asyncio.create_task(bot.connect()), asyncio.create_task(stopping.wait())
    await asyncio.wait([connection, signalled], return_when=asyncio.FIRST_COMPLETED)
    if connection.done():
        connection.result()
    else:
        connection.cancel()  # not awaited: discord.py swallows this while it is reconnecting
        log.info("Finishing the work in hand. Signal again to stop at once")
