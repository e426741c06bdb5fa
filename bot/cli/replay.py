"""Runs rows past the detector as if strangers had posted them in a server."""

import sys
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from dechaff.cli.options import with_database
from dechaff.config import Config, resolve
from dechaff.core.detector import Detector, Rules
from dechaff.core.lesson import Lesson
from dechaff.core.post import Post
from dechaff.core.verdict import Action, Burst, Explanation, Verdict
from dechaff.lesson_files import Row
from dechaff.starter import load_base

if TYPE_CHECKING:
    from dechaff.store.database import Database

Item = TypeVar("Item")

_FIRST_MADE_UP_ID = 2**63  # above every real one
_ROWS_WORTH_A_PROGRESS_BAR = 2_000


class Replay:
    def __init__(self, config: Config, guild_id: int | None, lessons: list[Lesson]) -> None:
        self._config, self._guild_id = config, guild_id or 0
        self._overrides: dict[int, dict[str, object]] = {}
        self._made_up_ids: dict[str | None, int] = {}
        self._rules = lru_cache(1024)(self._resolve)
        if guild_id and ("://" in config.database or Path(config.database).exists()):
            self._detector = with_database(config.database, lambda db: self._load(db, lessons))
        else:
            if guild_id:
                print(f"There is no {config.database}, so no stored lessons.", file=sys.stderr)
            self._detector = Detector.taught(load_base(config.classifier), lessons)

    def judge(self, rows: Sequence[Row]) -> list[Verdict]:
        """One verdict a row, which includes what a later burst does to it."""
        verdicts: dict[int, Verdict] = {}
        in_time = sorted(range(len(rows)), key=lambda index: rows[index].second or 0)
        for index in with_progress(in_time, "Judging"):
            row = rows[index]
            channel_id = self._id(row.channel)
            post = Post(row.text, index + 1, channel_id, self._id(row.author), row.second or 0)
            rules = self._rules(channel_id)
            exempt = rules.settings.exempt or channel_id in rules.settings.exempt_channels
            live = row.author is not None and row.second is not None and not exempt
            verdict = self._detector.judge(post, rules, live=live)
            if live and not verdict.signals and verdict.margin > 0:  # to name what it leans to
                verdict = self._detector.judge(post, rules)
            if burst := verdict.burst:
                for earlier in burst.earlier:
                    verdicts[earlier.id - 1] = _swept(verdicts[earlier.id - 1], burst, verdict)
            verdicts[index] = (
                verdict._replace(action=Action.ALLOW, signals=()) if exempt else verdict
            )
        return [verdicts[index] for index in range(len(rows))]

    def explain(self, row: Row) -> Explanation:
        return self._detector.explain(row.text, self._rules(self._id(row.channel)))

    async def _load(self, database: "Database", extra: list[Lesson]) -> Detector:
        from dechaff.store import guilds, lessons, marks, tables

        async with database.read() as db:
            guild = await guilds.get(db, self._guild_id)
            self._overrides = await guilds.overrides(db, self._guild_id)
            stored = await lessons.load(db, self._guild_id)
            marked = await marks.load(db, self._guild_id, tables.marks.c.expires_at > time.time())
        taught = [*(row.lesson for row in stored), *extra]
        detector = Detector.taught(load_base(self._config.classifier), taught)
        detector.budget.floors = guild.floors
        for row in marked:
            detector.known.mark(row.mark)
        return detector

    def _resolve(self, channel_id: int) -> Rules:
        resolved = resolve(self._config, self._guild_id, [channel_id], self._overrides)
        return Rules(resolved.settings)

    def _id(self, name: str | None) -> int:
        """A real ID stays itself, so that a channel's own settings apply."""
        if name and name.isdecimal() and len(name) < 20:
            return int(name)
        return self._made_up_ids.setdefault(name, _FIRST_MADE_UP_ID + len(self._made_up_ids))


def _swept(earlier: Verdict, burst: Burst, latest: Verdict) -> Verdict:
    others = [signal for signal in earlier.signals if signal.check != burst.signal.check]
    return earlier._replace(
        action=max(earlier.action, burst.signal.action),
        category=earlier.category if earlier.signals else latest.category,
        signals=(*others, burst.signal),
    )


def with_progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    hidden = len(items) < _ROWS_WORTH_A_PROGRESS_BAR or not sys.stderr.isatty()
    with typer.progressbar(
        items, label=label, file=sys.stderr, hidden=hidden, update_min_steps=100
    ) as bar:
        yield from bar
