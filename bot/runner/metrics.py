"""Prometheus metrics and a health check. They count, and name no server, member or text."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Iterator, Mapping, Sized
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, exposition
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dechaff.cogs.desk import Desk
from dechaff.runner.client import Client

log = logging.getLogger(__name__)

_PULSE_SECONDS = 0.02


class Metrics(Collector):
    def __init__(self, bot: Client, desk: Desk) -> None:
        self._bot = bot
        self._desk = desk
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self._lag = Histogram(
            "dechaff_loop_lag_seconds",
            "How late the event loop wakes a sleeper",
            buckets=(0.005, 0.02, 0.05, 0.1, 0.25, 1, 5),
            registry=self._registry,
        )

    @asynccontextmanager
    async def serving(self, host: str, port: int) -> AsyncIterator[None]:
        app = web.Application()
        app.add_routes([web.get("/metrics", self._metrics), web.get("/health", self._health)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        pulse = asyncio.create_task(self._take_pulse())
        try:
            await web.TCPSite(runner, host, port).start()
            log.info("Serving /metrics and /health on http://%s:%d", *runner.addresses[0][:2])
        except OSError as error:
            log.error("No metrics on %s:%d; moderation goes on. %s", host, port, error.strerror)
        try:
            yield
        finally:
            pulse.cancel()
            await runner.cleanup()

    async def _take_pulse(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            due = loop.time() + _PULSE_SECONDS
            await asyncio.sleep(_PULSE_SECONDS)
            self._lag.observe(max(0, loop.time() - due))

    async def _metrics(self, _request: web.Request) -> web.Response:
        headers = {"Content-Type": exposition.CONTENT_TYPE_LATEST}
        return web.Response(body=exposition.generate_latest(self._registry), headers=headers)

    async def _health(self, _request: web.Request) -> web.Response:
        parts = self._parts()
        moderating = parts["gateway"] and parts["database"]  # the last good config still serves
        return web.json_response(parts, status=200 if moderating else 503)

    def _parts(self) -> dict[str, bool]:
        return {
            "gateway": self._bot.is_connected,
            "database": not self._desk.outage.ongoing,
            "config": not self._desk.config.broken,
        }

    def collect(self) -> Iterator[Metric]:
        desk, bot = self._desk, self._bot
        counts = desk.counts
        yield CounterMetricFamily("dechaff_screened", "Posts screened", desk.servers.screened)
        verdicts = {action: counts[action] for action in ("flag", "delete")}
        yield _counter("findings", "Verdicts other than allow, in either mode", "action", verdicts)
        done = {kind: counts[kind] for kind in ("removed", "restored", "timeout", "failed")}
        yield _counter("actions", "What was done in Discord", "kind", done)
        shed = {"messages": counts["shed"], "pictures": desk.pictures.shed}
        yield _counter("shed", "Work dropped because its queue was full", "queue", shed)
        yield CounterMetricFamily(
            "dechaff_unreadable_files", "Attachments not read", desk.pictures.unreadable
        )
        waiting = {
            "messages": desk.backlog.waiting,
            "findings": desk.intake.waiting,
            "timeouts": _queued(desk.enforcer.timeouts.queues),
            "cases": len(desk.enforcer.under_way),
            "cards": _queued(desk.board.queues),
            "pictures": desk.pictures.waiting,
        }
        yield _gauge("waiting", "Work in each queue", "queue", waiting)
        servers = {"joined": len(bot.guilds), "loaded": len(desk.servers.loaded)}
        yield _gauge("servers", "Servers, and those with a model in memory", "state", servers)
        yield _gauge("up", "1 for each part that works", "part", self._parts())
        latencies = {str(shard): took for shard, took in bot.latencies if math.isfinite(took)}
        yield _gauge("gateway_latency_seconds", "Heartbeat round trip", "shard", latencies)


def _queued(queues: Mapping[int, Sized]) -> int:
    return sum(len(queue) or 1 for queue in queues.values())  # an empty one has its last in hand


def _counter(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(CounterMetricFamily(f"dechaff_{name}", meaning, labels=[label]), values)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"dechaff_{name}", meaning, labels=[label]), values)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[str, float]) -> Metric:
    for name, value in values.items():
        family.add_metric([name], value)
    return family
