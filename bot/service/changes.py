"""One transaction that changes a server. Memory follows only after the commit."""

from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

from sqlalchemy import ColumnElement
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.service.server import Server
from dechaff.service.servers import Servers, are_many
from dechaff.store import cases, guilds, lessons, marks
from dechaff.store.database import StoreUnavailable
from dechaff.store.lessons import Edit
from dechaff.store.marks import StoredMark
from dechaff.store.tables import penalties


class Change:
    def __init__(self, db: AsyncConnection, server: Server, by: int | None, at: float) -> None:
        self.db = db
        self.server = server
        self.by = by
        self.at = at
        self.needs_reload = False  # set it after writing to `db` in ways that memory cannot follow
        self._edits: list[Edit] = []
        self._marked: list[StoredMark] = []
        self._unmarked: list[str] = []
        self._trust: dict[int, float] = {}
        self._settings: tuple[guilds.Overrides, bool] | None = None

    async def log(self, kind: str, **detail: object) -> int:
        return await guilds.log_change(self.db, self.server.id, self.at, self.by, kind, **detail)

    async def edit_lessons(self, edits: Sequence[Edit], kind: str, **detail: object) -> int | None:
        """Apply and log the edits, and return the ID that undoes them."""
        if not edits:
            return None
        lessons.check_limits(self.server.detector.known.label_counts, edits)
        self._edits += edits
        return await lessons.apply(self.db, self.server.id, edits, self.at, self.by, kind, **detail)

    async def mark(self, added: Sequence[StoredMark]) -> None:
        await marks.put(self.db, added)
        self._marked += added

    async def unmark(self, *where: ColumnElement[bool]) -> int:
        keys = await marks.remove(self.db, self.server.id, *where)
        self._unmarked += keys
        return len(keys)

    async def recheck_trust(self, user_ids: Collection[int]) -> None:
        these = penalties.c.user_id.in_(user_ids)
        self._trust |= dict.fromkeys(user_ids, 0.0)
        self._trust |= await cases.distrusted(self.db, self.server.id, self.at, these)

    async def override(self, scope: int, values: Mapping[str, object]) -> int:
        """Set keys at one scope, or clear them with `None`. Choosing a mode releases the brake."""
        before = {key: self.server.overrides.get(scope, {}).get(key) for key in values}
        await guilds.override(self.db, self.server.id, scope, values)
        await self._set_brake(self.server.braked and not (scope == 0 and "mode" in values))
        return await self.log("settings", scope=scope, before=before, after=dict(values))

    async def brake(self) -> None:
        await self._set_brake(True)
        await self.log("brake")

    async def _set_brake(self, braked: bool) -> None:
        await guilds.put(self.db, self.server.id, braked=braked)
        self._settings = await guilds.overrides(self.db, self.server.id), braked

    async def remember(self, servers: Servers, revision: int) -> None:
        server = self.server
        if self._settings:
            server.overrides, server.braked = self._settings
            server.settings_changed()
        for key in self._unmarked:
            server.detector.known.unmark(key)
        for stored in self._marked:
            server.detector.known.mark(stored.mark)
        server.distrusted |= self._trust
        if self.needs_reload or are_many(self._edits, server):
            with suppress(StoreUnavailable):  # the change is made; upkeep will catch up with it
                await servers.reload(server)
            return
        await servers.edit(
            server, {edit.key: edit.after and edit.after.lesson for edit in self._edits}
        )
        if revision == server.revision + 1:  # else upkeep reads what was changed elsewhere
            server.revision = revision


@asynccontextmanager
async def changing(servers: Servers, guild_id: int, by: int | None) -> AsyncIterator[Change]:
    server = await servers.get(guild_id)
    async with server.lock:
        async with servers.db.write() as db:
            revision = await guilds.revise(db, guild_id)
            change = Change(db, server, by, servers.clock())
            yield change
        await change.remember(servers, revision)
