"""What is due in Discord, and what came of trying it."""

from collections.abc import Iterable

from sqlalchemy import bindparam, select, union, update
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.store.cases import change, find_messages, find_penalties, row_of
from dechaff.store.records import CaseMessage, Work
from dechaff.store.sql import slices, stream
from dechaff.store.tables import cases, messages, penalties


async def save_outcomes(db: AsyncConnection, work: Work) -> set[int]:
    """Record what Discord did. A row stays due if what is wanted has changed meanwhile.

    Return the other cases whose cards are now due, since they hold one of the messages too.
    """
    await change(db, sorted(work.case_ids), card_due=True)  # every writer locks the case first
    for some in slices(work.messages):
        statement = update(messages).where(
            messages.c.case_id == bindparam("of_case"), messages.c.id == bindparam("of_message")
        )
        await db.execute(
            statement.values(due=(messages.c.wanted != bindparam("tried")) | bindparam("again")),
            [
                {
                    "of_case": done.case_id,
                    "of_message": done.id,
                    "tried": done.wanted,
                    "again": done.due,
                }
                | row_of(done, ("present", "live_ids", "lost", "error"))
                for done in some
            ],
        )
    for others in slices(work.penalties):
        statement = update(penalties).where(
            penalties.c.case_id == bindparam("of_case"), penalties.c.user_id == bindparam("of_user")
        )
        changed = penalties.c.timeout_wanted.is_distinct_from(bindparam("tried"))
        await db.execute(
            statement.values(due=changed | bindparam("again")),
            [
                {
                    "of_case": done.case_id,
                    "of_user": done.user_id,
                    "tried": done.timeout_wanted,
                    "again": done.due,
                }
                | row_of(done, ("timeout_given", "error"))
                for done in others
            ],
        )
    return await _mirror(db, work.messages)


async def _mirror(db: AsyncConnection, moved: Iterable[CaseMessage]) -> set[int]:
    """Make every case that holds a message agree on where it is."""
    latest = {message.id: message for message in moved if not message.error}
    row = messages.c
    query = select(row.case_id, row.id, row.key, row.due, cases.c.card_id).join(cases)
    carded = set()
    for some in slices(latest):
        rows = await db.execute(query.where(row.id.in_(some)))
        for case_id, message_id, key, due, card_id in rows.all():
            done = latest[message_id]
            if due or case_id == done.case_id or key != done.key:
                continue
            if card_id:
                carded.add(case_id)
                await change(db, [case_id], card_due=True)
            this = row.case_id == case_id, row.id == message_id, ~row.due
            state = row_of(done, ("wanted", "present", "live_ids", "lost", "error"))
            await db.execute(update(messages).where(*this).values(state))
    return carded


async def due_work(db: AsyncConnection, guild_id: int, case_id: int) -> Work:
    return Work(
        {case_id},
        await find_messages(db, guild_id, messages.c.case_id == case_id, messages.c.due),
        await find_penalties(db, guild_id, penalties.c.case_id == case_id, penalties.c.due),
    )


async def unfinished(db: AsyncConnection) -> list[tuple[int, int]]:
    """Return the server and ID of each case that still has something due."""
    ids = union(
        select(messages.c.case_id).where(messages.c.due),
        select(penalties.c.case_id).where(penalties.c.due),
        select(cases.c.id).where(cases.c.card_due),
    )
    query = select(cases.c.guild_id, cases.c.id).where(cases.c.id.in_(ids)).order_by(cases.c.id)
    return [(guild_id, case_id) async for rows in stream(db, query) for guild_id, case_id in rows]
