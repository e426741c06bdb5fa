"""Loads each server's model and settings on demand, and keeps them in step with the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sized
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.config import Config
from dechaff.core.detector import Detector
from dechaff.core.freeing import free_gradually
from dechaff.core.known import Known
from dechaff.core.lesson import Lesson
from dechaff.core.model import Base, Model
from dechaff.core.reading import read
from dechaff.service.server import ChainOf, Server
from dechaff.service.tasks import Pace, Tasks
from dechaff.store import cases, guilds, lessons, marks
from dechaff.store.database import Database

_FEW_EDITS = 200
_QUICK_BUILD = 3000  # lessons


def are_many(edits: Sized, server: Server) -> bool:
    """Say whether building a new model in a thread is quicker than making these edits."""
    return len(edits) > max(_FEW_EDITS, len(server.detector.model) / 20)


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
        self.screened_and_stored = 0
        self.counting = asyncio.Lock()  # two who stored the same counts would double them
        self.loaded: dict[int, Server] = {}
        self._loading: dict[int, asyncio.Task[None]] = {}
        self._writing: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._loads = asyncio.Semaphore(4)
        # Builds that share the GIL cost twice as much. But no small server waits for a large one.
        self._quick_builds, self._long_builds = asyncio.Lock(), asyncio.Lock()
        self._refits = asyncio.Semaphore(1)  # each thread takes a share of the event loop's time

    @property
    def screened(self) -> int:
        """Posts since the start."""
        return self.screened_and_stored + sum(one.screened.total() for one in self.loaded.values())

    @asynccontextmanager
    async def write_cases(self, guild_id: int) -> AsyncIterator[AsyncConnection]:
        """One at a time for a server, since two that lock many cases deadlock on PostgreSQL."""
        turn = self._writing.setdefault(guild_id, asyncio.Lock())
        async with turn, self.db.write() as db:
            yield db

    async def get(self, guild_id: int) -> Server:
        while (server := self.loaded.get(guild_id)) is None:
            if guild_id not in self._loading:
                self._loading[guild_id] = self.tasks.spawn(self._load(guild_id))
            await asyncio.shield(self._loading[guild_id])
        server.used = True
        return server

    async def _load(self, guild_id: int) -> None:
        try:
            async with self._loads:
                base = self.base
                detector = Detector(Model(base), Known())
                server = Server(guild_id, self.config, detector, self._chain_of)
                await self.reload(server)
            if base is self.base:  # else the config has changed the classifier meanwhile
                server.config = self.config
                server.settings_changed()
                self.loaded[guild_id] = server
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
        if rebuild or are_many(edits, server) or (is_new and edits):
            async with self._long_builds if len(taught) > _QUICK_BUILD else self._quick_builds:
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
        await asyncio.to_thread(free_gradually, taught)

    async def edit(self, server: Server, edits: Mapping[str, Lesson | None]) -> None:
        """Learn and forget a few lessons in memory."""
        pace = Pace()
        for key, lesson in edits.items():
            if lesson:
                server.detector.learn(lesson)
            else:
                server.detector.forget(key)
            await pace.breathe()
        if edits:
            self.refit(server)

    def refit(self, server: Server) -> None:
        if not server.refitting:
            server.refitting = True
            self.tasks.spawn(self._refit(server))

    async def _refit(self, server: Server) -> None:
        try:
            while not self.tasks.draining:
                model = server.detector.model
                if model.stale:
                    async with self._refits:
                        model.install(await asyncio.to_thread(model.refit_job()))
                await self._rescore_sample(server)
                if model is server.detector.model and not model.stale:
                    break
        finally:
            server.refitting = False
        if self.tasks.draining:
            return
        await self.review_budget(server)

    async def _rescore_sample(self, server: Server) -> None:
        sample, pace = server.detector.budget.sample, Pace()
        for message_id in list(sample):
            if entry := sample.get(message_id):
                reading = read(entry.text, server.rules_in(entry.channel_id).links)
                sample[message_id] = entry._replace(score=server.detector.model.score(reading))
            await pace.breathe()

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
