"""What the filter did in a server, day by day. Days are UTC's."""

from collections import Counter
from dataclasses import dataclass, field

from dechaff.core.settings import DAY
from dechaff.service import upkeep
from dechaff.service.servers import Servers
from dechaff.store import tallies
from dechaff.store.records import Status


@dataclass
class Outcomes:
    """Cases that the bot opened. Each was either flagged or removed; some were then reviewed."""

    flagged: int = 0
    removed: int = 0
    reviewed: int = 0
    overturned: int = 0

    @property
    def overturn_rate(self) -> str:
        """As it is shown, with its sample size; empty if nothing was reviewed."""
        if not self.reviewed:
            return ""
        return f"{self.overturned / self.reviewed:.0%} ({self.overturned:,}/{self.reviewed:,})"

    def add(self, count: tallies.CaseCount) -> None:
        self.removed += count.cases * count.enforced
        self.flagged += count.cases * (not count.enforced)
        self.reviewed += count.cases * (count.status != Status.OPEN)
        self.overturned += count.cases * (count.status == Status.OVERTURNED)


@dataclass
class Stats:
    days: range
    screened: Counter[int]  # messages, by day
    total: Outcomes = field(default_factory=Outcomes)
    by_day: dict[int, Outcomes] = field(default_factory=dict)
    by_category: dict[str, Outcomes] = field(default_factory=dict)  # the busiest first
    by_language: dict[str, Outcomes] = field(default_factory=dict)
    missed: int = 0  # cases that people opened, and a moderator upheld


async def gather(servers: Servers, guild_id: int, day_count: int) -> Stats:
    await upkeep.store_counts(servers)
    tomorrow = int(servers.clock() // DAY) + 1
    days = range(tomorrow - day_count, tomorrow)
    async with servers.db.read() as db:
        stats = Stats(days, Counter(await tallies.screened(db, guild_id, days.start)))
        counts = await tallies.case_counts(db, guild_id, days.start)
    stats.by_day = {day: Outcomes() for day in days}
    stats.by_language = {"en": Outcomes(), "zh": Outcomes()}
    for count in counts:
        if not count.action:
            stats.missed += count.cases * (count.status in (Status.CONFIRMED, Status.REMOVED))
            continue
        stats.total.add(count)
        stats.by_day.setdefault(count.day, Outcomes()).add(count)
        stats.by_category.setdefault(count.category, Outcomes()).add(count)
        stats.by_language.setdefault(count.language, Outcomes()).add(count)
    stats.by_category = dict(
        sorted(stats.by_category.items(), key=lambda item: -item[1].flagged - item[1].removed)
    )
    return stats
