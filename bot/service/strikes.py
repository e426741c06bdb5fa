"""The strikes and timeouts that the bot gives by itself."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.core.settings import DAY, Moderation
from dechaff.service.server import Server
from dechaff.store import cases, tables
from dechaff.store.records import Case, CaseMessage, Penalty
from dechaff.store.sql import slices

_DELETIONS_FOR_TIMEOUT = 3  # of one member in one case, however different they are


class Offences(NamedTuple):
    """What one batch of findings has stored."""

    cases: dict[int, Case]
    opened: set[int]  # the cases that are new
    condemned: list[CaseMessage]
    bursting: set[tuple[int, int]]  # by case and author


def ladder_minutes(settings: Moderation, earlier_strikes: int) -> int:
    ladder = settings.strike_ladder
    return ladder[min(earlier_strikes, len(ladder) - 1)] if ladder else 0


async def automatic_penalties(
    db: AsyncConnection, server: Server, now: float, offences: Offences
) -> list[Penalty]:
    """Give each author one strike for a case, and at most one timeout. Return what is new."""
    deleted = Counter((row.case_id, row.author_id) for row in offences.condemned)
    punished = offences.bursting | deleted.keys()
    held: dict[tuple[int, int], Penalty] = {}
    for some in slices({case_id for case_id, _ in punished} - offences.opened):
        found = await cases.find_penalties(db, server.id, tables.penalties.c.case_id.in_(some))
        held |= {(penalty.case_id, penalty.user_id): penalty for penalty in found}
    punished -= {key for key, penalty in held.items() if penalty.timeout_wanted is not None}
    for case_id in {case_id for case_id, _ in punished - offences.bursting} - offences.opened:
        for user_id, count in (await cases.condemned_by_author(db, case_id)).items():
            deleted[case_id, user_id] = count
    strikes: Counter[int] = Counter()
    for some in slices({user_id for _, user_id in punished - held.keys()}):
        strikes.update(await cases.strikes(db, server.id, some, now))
    changed = []
    for key in sorted(punished):
        (case_id, user_id), penalty, minutes = key, held.get(key), 0
        settings = server.rules_in(offences.cases[case_id].channel_id).settings
        if penalty is None:
            until = now + settings.strike_days * DAY
            penalty = Penalty(case_id=case_id, user_id=user_id, strike_until=until, automatic=True)
            minutes = ladder_minutes(settings, strikes[user_id])
            strikes[user_id] += 1
        if key in offences.bursting or deleted[key] >= _DELETIONS_FOR_TIMEOUT:
            minutes = max(minutes, settings.burst_timeout_minutes)
        if minutes:
            penalty.timeout_wanted, penalty.due = now + minutes * 60, True
        if minutes or key not in held:
            changed.append(penalty)
    return changed
