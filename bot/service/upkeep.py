"""The chores that keep memory bounded, in step with the store, and the store tidy."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from dechaff.config import load_config
from dechaff.core.budget import FULL_SAMPLE, LEAST_SAMPLE
from dechaff.core.errors import DechaffError
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.starter import load_base
from dechaff.store import guilds, retention
from dechaff.store.retention import DAY

log = logging.getLogger(__name__)

ALWAYS_LOADED = 200  # with no more servers than this in memory, idle ones stay
IDLE_CHECKS = 10
_SAMPLED_IN_ALL = 200_000
_REVIEW_AFTER = 50  # newly sampled messages


async def follow_revisions(servers: Servers) -> None:
    """Take in what the command line or another process has changed."""
    async with servers.db.read() as db:
        revisions = await guilds.revisions(db, list(servers.loaded))
    for server in servers.loaded.values():
        if revisions.get(server.id, 0) != server.revision and not server.lock.locked():
            servers.tasks.spawn(_catch_up(servers, server))


async def _catch_up(servers: Servers, server: Server, *, rebuild: bool = False) -> None:
    async with server.lock:
        await servers.reload(server, rebuild=rebuild)


async def review_budgets(servers: Servers) -> None:
    for server in list(servers.loaded.values()):
        if server.detector.budget.unreviewed >= _REVIEW_AFTER and not server.refitting:
            await servers.review_budget(server)
            await asyncio.sleep(0)


async def store_counts(servers: Servers) -> None:
    day = int(servers.clock() // DAY)
    counted = [
        (server, server.screened.copy()) for server in servers.loaded.values() if server.screened
    ]
    if counted:
        totals = {
            (server.id, day, language): count
            for server, counts in counted
            for language, count in counts.items()
        }
        async with servers.db.write() as db:
            await guilds.count_screened(db, totals)
        for server, counts in counted:
            server.screened -= counts


def drop_idle(servers: Servers) -> None:
    capacity = max(
        2 * LEAST_SAMPLE, min(FULL_SAMPLE, _SAMPLED_IN_ALL // max(1, len(servers.loaded)))
    )
    for server in list(servers.loaded.values()):
        server.idle_checks = 0 if server.used else server.idle_checks + 1
        server.used = False
        server.detector.budget.capacity = capacity
        server.detector.bursts.expire(servers.clock())
        server.incidents.expire(servers.clock())
        busy = server.lock.locked() or server.refitting or server.screened
        if server.idle_checks >= IDLE_CHECKS and len(servers.loaded) > ALWAYS_LOADED and not busy:
            del servers.loaded[server.id]


async def expire(servers: Servers) -> None:
    more = True
    while more:
        async with servers.db.write() as db:
            more = await retention.expire_cases(db, servers.clock())
    async with servers.db.write() as db:
        await retention.expire_records(db, servers.clock())


async def track_departures(servers: Servers, is_member: Callable[[int], bool | None]) -> None:
    """Delete the data of servers that the bot left long enough ago.

    `is_member` answers None where this process cannot know: another runs the shard, or it is down.
    """
    async with servers.db.read() as db:
        held = await retention.departures(db)
    now = servers.clock()
    for guild_id, left_at in held.items():
        present = is_member(guild_id)
        if present is None or (present and left_at is None):
            continue
        async with servers.db.write() as db:
            if present or left_at is None:
                await guilds.put(db, guild_id, left_at=None if present else now)
            elif now - left_at > servers.config.removal_grace_days * DAY:
                servers.loaded.pop(guild_id, None)
                await retention.drop_server(db, guild_id)
                log.info("Deleted the data of server %d, which removed the bot", guild_id)


class ConfigWatcher:
    """Reloads the config when its files change. A broken one leaves the last good one in force."""

    def __init__(self, servers: Servers, path: Path | None) -> None:
        self._servers = servers
        self._path = path
        self._stamps = self._read_stamps()
        self.broken = False

    def _read_stamps(self) -> list[tuple[int, int] | None]:
        found = [path.stat() if path.exists() else None for path in self._servers.config.files]
        return [stat and (stat.st_mtime_ns, stat.st_size) for stat in found]

    async def check(self) -> bool:
        """Say whether a new config is now in force."""
        stamps = self._read_stamps()
        if stamps == self._stamps:
            return False
        self._stamps = stamps
        servers, before = self._servers, self._servers.config
        try:
            config = await asyncio.to_thread(load_config, self._path)
            retuned = config.classifier != before.classifier
            if retuned:
                servers.base = await asyncio.to_thread(load_base, config.classifier)
        except DechaffError as error:
            self.broken = True
            log.error("The config was not reloaded; the last good one stays in force. %s", error)
            return False
        self.broken, servers.config = False, config
        for server in servers.loaded.values():
            server.config = config
            server.settings_changed()
        if retuned:
            servers.tasks.spawn(self._rebuild_models())
        log.info("Reloaded the config")
        for key in ("database", "metrics", "ocr"):
            if getattr(config, key) != getattr(before, key):
                log.warning("The new value of `%s` takes effect at the next start", key)
        return True

    async def _rebuild_models(self) -> None:
        for server in list(self._servers.loaded.values()):
            server.detector.budget.floors = {}  # they were on the old classifier's scale
            await _catch_up(self._servers, server, rebuild=True)
            async with self._servers.db.write() as db:
                await guilds.put(db, server.id, floors=server.detector.budget.floors)
