"""What a case's status means for its messages, strikes and timeouts."""

from collections.abc import Collection

from dechaff.core.settings import DAY
from dechaff.service.changes import Change
from dechaff.service.strikes import ladder_minutes
from dechaff.store import cases
from dechaff.store.records import GONE, CaseFile, CaseMessage, Penalty, Status


async def settle(change: Change, file: CaseFile) -> None:
    """Work out from a case's status where its messages and timeouts should be."""
    status, upheld = file.case.status, file.case.status in (Status.CONFIRMED, Status.REMOVED)
    moved: list[CaseMessage] = []
    held = await cases.held_elsewhere(change.db, file.case.id) if status == Status.OPEN else set()
    for message in file.messages:
        removed = upheld or message.condemned or message.id in held
        wanted = status == Status.OVERTURNED or not removed
        if GONE not in message.parts and (wanted != message.wanted or wanted != message.present):
            message.wanted, message.due = wanted, True
            moved.append(message)
    await cases.put_messages(change.db, moved)
    if not upheld:
        lifted = [
            p
            for p in file.penalties
            if p.timeout_wanted
            and (status == Status.OVERTURNED or not (p.automatic or p.timeout_by))
        ]
        for penalty in lifted:
            penalty.timeout_wanted, penalty.due = None, True
        await cases.put_penalties(change.db, lifted)
    await change.recheck_trust(file.author_ids)


async def strike(change: Change, file: CaseFile, spared: Collection[int]) -> None:
    case, server = file.case, change.server
    settings = server.rules_in(case.channel_id).settings
    held = {penalty.user_id: penalty for penalty in file.penalties}
    strikes = await cases.strikes(change.db, server.id, file.author_ids, change.at, besides=case.id)
    struck = []
    for user_id in file.author_ids:
        penalty = held.get(user_id) or Penalty(
            case_id=case.id, user_id=user_id, strike_until=0, automatic=False
        )
        if not penalty.automatic:  # else the bot has already given this case's strike
            penalty.strike_until = change.at + settings.strike_days * DAY
            minutes = ladder_minutes(settings, strikes.get(user_id, 0))
            acting = settings.mode == "enforce" and user_id not in spared
            if minutes and acting and not penalty.timeout_wanted:
                penalty.timeout_wanted, penalty.due = change.at + minutes * 60, True
            struck.append(penalty)
    await cases.put_penalties(change.db, struck)


def timeouts_of(file: CaseFile) -> dict[int, float]:
    """Return when each author's timeout ends, by a message of theirs: the log names no members."""
    written = {message.author_id: message.id for message in file.messages}
    return {
        written[penalty.user_id]: penalty.timeout_wanted
        for penalty in file.penalties
        if penalty.timeout_wanted and penalty.user_id in written
    }


async def resume_timeouts(change: Change, file: CaseFile, ends: dict[str, float]) -> None:
    until = {m.author_id: ends[str(m.id)] for m in file.messages if str(m.id) in ends}
    resumed = [penalty for penalty in file.penalties if until.get(penalty.user_id, 0) > change.at]
    for penalty in resumed:
        penalty.timeout_wanted, penalty.due = until[penalty.user_id], True
    await cases.put_penalties(change.db, resumed)
