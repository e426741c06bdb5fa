"""The chores that keep memory bounded, in step with the store, and the store tidy."""

import asyncio
import logging
import math
from collections.abc import Callable, Collection

from dechaff.core.budget import FULL_SAMPLE, LEAST_SAMPLE
from dechaff.core.settings import DAY
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.service.tasks import Pace
from dechaff.store import guilds, retention

log = logging.getLogger(__name__)

ALWAYS_LOADED = 200  # with no more servers than this in memory, idle ones stay
IDLE_CHECKS = 10
CROWDED = 700  # with more than this, one idle check is enough
_SAMPLED_IN_ALL = 200_000
_REVIEW_AFTER = 50  # newly sampled messages


async def follow_revisions(servers: Servers) -> None:
    """Take in what the command line or another process has changed."""
    async with servers.db.read() as db:
        revisions = await guilds.revisions(db, list(servers.loaded))
    for server in servers.loaded.values():
        if revisions.get(server.id, 0) != server.revision and not server.lock.locked():
            servers.tasks.spawn(catch_up(servers, server))


async def catch_up(servers: Servers, server: Server, *, rebuild: bool = False) -> None:
    async with server.lock:
        await servers.reload(server, rebuild=rebuild)


async def review_budgets(servers: Servers) -> None:
    for server in list(servers.loaded.values()):
        if server.detector.budget.unreviewed >= _REVIEW_AFTER and not server.refitting:
            await servers.review_budget(server)
            await asyncio.sleep(0)


async def store_counts(servers: Servers) -> None:
    day = int(servers.clock() // DAY)
    async with servers.counting:
        counted = {one: one.screened.copy() for one in servers.loaded.values() if one.screened}
        if not counted:
            return
        totals = {
            (server.id, day, language): count
            for server, counts in counted.items()
            for language, count in counts.items()
        }
        async with servers.db.write() as db:
            await guilds.count_screened(db, totals)
        for server, counts in counted.items():
            server.screened -= counts
            servers.screened_and_stored += counts.total()


async def preload(servers: Servers, guild_ids: Collection[int]) -> None:
    """With few enough servers to keep them all, none waits for its model at its first message."""
    for guild_id in guild_ids if len(guild_ids) <= ALWAYS_LOADED else ():
        if not servers.tasks.draining:
            await servers.get(guild_id)


async def drop_idle(servers: Servers) -> None:
    pace = Pace()
    capacity = max(
        2 * LEAST_SAMPLE, min(FULL_SAMPLE, _SAMPLED_IN_ALL // max(1, len(servers.loaded)))
    )
    for server in sorted(servers.loaded.values(), key=lambda one: -one.idle_checks):
        server.idle_checks = 0 if server.used else server.idle_checks + 1
        server.used = False
        server.detector.budget.capacity = capacity
        server.detector.bursts.expire(servers.clock())
        server.incidents.expire(servers.clock())
        busy = server.lock.locked() or server.refitting or server.screened
        room = ALWAYS_LOADED if server.idle_checks >= IDLE_CHECKS else CROWDED
        if server.idle_checks and len(servers.loaded) > room and not busy:
            servers.loaded.pop(server.id, None)
            server.detector.bursts.expire(math.inf)  # its cycles would await a full collection
        await pace.breathe()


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
