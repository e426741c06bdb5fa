"""Reloads the config when its files change. A broken one leaves the last good one in force."""

import asyncio
import logging
from pathlib import Path

from dechaff.config import Config, load_config
from dechaff.core.errors import DechaffError
from dechaff.service.servers import Servers
from dechaff.service.upkeep import catch_up
from dechaff.starter import load_base
from dechaff.store import guilds

log = logging.getLogger(__name__)

_RETRY_SECONDS = 10  # the fault may lie in a file that the last good config does not name

Stamps = dict[Path, tuple[int, int, int] | None]


def stamps_of(config: Config) -> Stamps:
    return {path: _stamp(path) for path in config.files}


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_ino, stat.st_ctime_ns, stat.st_size


class ConfigWatcher:
    def __init__(self, servers: Servers, path: Path | None, stamps: Stamps) -> None:
        """`stamps` are from when the config was read, which is seconds before the bot is up."""
        self._servers = servers
        self._path = path
        self._stamps = stamps
        self._tried_at = 0.0
        self.broken = ""  # why

    async def check(self) -> None:
        servers = self._servers
        stamps = stamps_of(servers.config)
        is_retry = self.broken and servers.clock() - self._tried_at >= _RETRY_SECONDS
        if stamps == self._stamps and not is_retry:
            return
        self._stamps, self._tried_at = stamps, servers.clock()
        try:
            config = await asyncio.to_thread(load_config, self._path)
            if stamps == stamps_of(servers.config):  # else it was still being written
                self._stamps = stamps_of(config)
                await self._adopt(config)
        except DechaffError as error:
            if str(error) != self.broken:
                log.error("The config was not reloaded; the last good one stays. %s", error)
            self.broken = str(error)

    async def _adopt(self, config: Config) -> None:
        servers, before = self._servers, self._servers.config
        if config.classifier != before.classifier:
            servers.base = await asyncio.to_thread(load_base, config.classifier)
            servers.tasks.spawn(self._rebuild_models())
        self.broken, servers.config = "", config
        for server in servers.loaded.values():
            server.config = config
            server.settings_changed()
        log.info("Reloaded the config")
        for key in ("database", "metrics", "ocr"):
            if getattr(config, key) != getattr(before, key):
                log.warning("The new value of `%s` takes effect at the next start", key)

    async def _rebuild_models(self) -> None:
        for server in list(self._servers.loaded.values()):
            server.detector.budget.floors = {}  # they were on the old classifier's scale
            await catch_up(self._servers, server, rebuild=True)
            async with self._servers.db.write() as db:
                await guilds.put(db, server.id, floors=server.detector.budget.floors)
