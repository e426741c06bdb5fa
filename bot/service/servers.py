"""Loads each server's model and settings on demand, and keeps them in step with the store."""

import asyncio
from collections.abc import Callable, Iterable, Mapping

from dechaff.config import Config
from dechaff.core.detector import Detector
from dechaff.core.known import Known
from dechaff.core.lesson import Lesson
from dechaff.core.model import Base, Model
from dechaff.core.reading import read
from dechaff.service.server import ChainOf, Server
from dechaff.service.tasks import Tasks
from dechaff.store import cases, guilds, lessons, marks
from dechaff.store.database import Database

FEW_EDITS = 200  # past this, building a new model in a thread is quicker than editing
_SLICE = 20  # messages learnt or scored between turns of the event loop


class Servers:
    def __init__(
        self,
        config: Config,
        db: Database,
        base: Base,
        clock: Callable[[], float],
        chain_of: ChainOf,
    ) -> None:
        self.config = config
        self.db = db
        self.base = base
        self.clock = clock
        self._chain_of = chain_of
        self.tasks = Tasks()
        self.loaded: dict[int, Server] = {}
        self._loading: dict[int, asyncio.Task[Server]] = {}
        self._loads = asyncio.Semaphore(4)
        self._refits = asyncio.Semaphore(1)  # each thread takes a share of the event loop's time

    async def get(self, guild_id: int) -> Server:
        server = self.loaded.get(guild_id)
        if server is None:
            if guild_id not in self._loading:
                self._loading[guild_id] = asyncio.create_task(self._load(guild_id))
            server = await asyncio.shield(self._loading[guild_id])
        server.used = True
        return server

    async def _load(self, guild_id: int) -> Server:
        try:
            async with self._loads:
                server = Server(
                    guild_id, self.config, Detector(Model(self.base), Known()), self._chain_of
                )
                await self.reload(server)
            server.config = self.config
            self.loaded[guild_id] = server
            return server
        finally:
            del self._loading[guild_id]

    async def reload(self, server: Server, *, rebuild: bool = False) -> None:
        """Bring a server in step with the store. The caller holds its lock."""
        async with self.db.read() as db:
            row = await guilds.get(db, server.id)
            overrides = await guilds.overrides(db, server.id)
            taught = await lessons.load(db, server.id)
            marked = await marks.load(db, server.id)
            distrusted = await cases.distrusted(db, server.id, self.clock())
        detector, is_new = server.detector, server.revision < 0
        if is_new:
            detector.budget.floors = row.floors
        server.overrides, server.braked, server.distrusted = overrides, row.braked, distrusted
        server.settings_changed()

        edits = await asyncio.to_thread(_differences, detector.known.labels, taught)
        if rebuild or len(edits) > FEW_EDITS or (is_new and edits):
            built = await asyncio.to_thread(
                Detector.taught, self.base, (stored.lesson for stored in taught)
            )
            built.known.keep_marks([stored.mark for stored in marked])
            detector.model, detector.known = built.model, built.known
            self.refit(server)
        else:
            detector.known.keep_marks([stored.mark for stored in marked])
            await self.edit(server, edits)
        server.revision = row.revision

    async def edit(self, server: Server, edits: Mapping[str, Lesson | None]) -> None:
        """Learn and forget a few lessons in memory."""
        for count, (key, lesson) in enumerate(edits.items(), 1):
            if lesson:
                server.detector.learn(lesson)
            else:
                server.detector.forget(key)
            if count % _SLICE == 0:
                await asyncio.sleep(0)
        if edits:
            self.refit(server)

    def refit(self, server: Server) -> None:
        if not server.refitting:
            server.refitting = True
            self.tasks.spawn(self._refit(server))

    async def _refit(self, server: Server) -> None:
        try:
            while True:
                model = server.detector.model
                if model.stale:
                    async with self._refits:
                        model.install(await asyncio.to_thread(model.refit_job()))
                await self._rescore_sample(server)
                if model is server.detector.model and not model.stale:
                    break
        finally:
            server.refitting = False
        await self.review_budget(server)

    async def _rescore_sample(self, server: Server) -> None:
        sample = server.detector.budget.sample
        for count, message_id in enumerate(list(sample), 1):
            if entry := sample.get(message_id):
                reading = read(entry.text, server.rules_in(entry.channel_id).links)
                sample[message_id] = entry._replace(score=server.detector.model.score(reading))
            if count % _SLICE == 0:
                await asyncio.sleep(0)

    async def review_budget(self, server: Server) -> None:
        budget = server.detector.budget
        if budget.review(server.detector.model.thresholds):
            async with self.db.write() as db:
                await guilds.put(db, server.id, floors=budget.floors)


def _differences(
    labels: Mapping[str, str], taught: Iterable[lessons.StoredLesson]
) -> dict[str, Lesson | None]:
    edits: dict[str, Lesson | None] = dict.fromkeys(labels)
    for stored in taught:
        if labels.get(stored.key) == stored.label:
            del edits[stored.key]
        else:
            edits[stored.key] = stored.lesson
    return edits
