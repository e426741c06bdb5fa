"""Timeouts and bans that a moderator orders from a case."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from dechaff.service.changes import changing
from dechaff.service.servers import Servers
from dechaff.store import cases, tables
from dechaff.store.records import Case, Penalty


async def time_out(
    servers: Servers, case: Case, user_ids: Collection[int], minutes: int, by: int
) -> None:
    """Order timeouts. Zero minutes lifts them."""
    until = servers.clock() + minutes * 60 if minutes else None
    values = {"timeout_wanted": until, "timeout_by": by, "due": True}
    await _record(servers, case, user_ids, by, "timeout" if minutes else "untimeout", values)


async def record_bans(
    servers: Servers, case: Case, user_ids: Collection[int], banned: bool, by: int
) -> None:
    await _record(servers, case, user_ids, by, "ban" if banned else "unban", {"banned": banned})


async def _record(
    servers: Servers,
    case: Case,
    user_ids: Collection[int],
    by: int,
    sanction: str,
    values: dict[str, Any],
) -> None:
    async with changing(servers, case.guild_id, by) as change:
        await cases.claim(change.db, case.guild_id, case.id)
        found = await cases.find_penalties(
            change.db, case.guild_id, tables.penalties.c.case_id == case.id
        )
        held = {penalty.user_id: penalty for penalty in found}
        changed = [
            replace(
                held.get(user_id)
                or Penalty(case_id=case.id, user_id=user_id, strike_until=0, automatic=False),
                **values,
            )
            for user_id in user_ids
        ]
        await cases.put_penalties(change.db, changed)
        await change.log("sanction", case=case.id, sanction=sanction, members=len(changed))
