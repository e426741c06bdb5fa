import asyncio
from dataclasses import replace

from dechaff.store import cases, outcomes, tables
from dechaff.store.records import Status, Work
from tests.store.samples import AUTHOR, BIG_ID, CHANNEL, GUILD, MESSAGE, add_case


async def test_a_case_comes_back_whole_and_only_to_its_server(database):
    async with database.write() as db:
        file = await add_case(db)
        await cases.keep_file(db, file.messages[0], 0, b"\0\1\2")
    async with database.read() as db:
        assert await cases.open_file(db, GUILD, file.case.id) == file
        assert await cases.kept_files(db, file.messages[0]) == {0: b"\0\1\2"}
        assert await cases.condemned_by_author(db, file.case.id) == {AUTHOR: 1}
        assert (await cases.kept_bytes(db, GUILD), await cases.kept_bytes(db, 2)) == (3, 0)
        assert await cases.open_file(db, 2, file.case.id) is None
        assert await cases.find_messages(db, 2) == await cases.find_penalties(db, 2) == []


async def test_of_moderators_who_press_at_once_one_succeeds(database, location, open_database):
    async with database.write() as db:
        case_id = (await add_case(db)).case.id

    async def press(database, guild_id):
        async with database.write() as db:
            is_open = tables.cases.c.status == Status.OPEN
            return await cases.claim(db, guild_id, case_id, is_open, status=Status.CONFIRMED)

    assert not await press(database, 2)
    both = [database, await open_database(location)]
    assert sum(await asyncio.gather(*(press(one, GUILD) for one in both * 3))) == 1


async def test_work_stays_due_until_what_is_wanted_has_been_done(database):
    async with database.write() as db:
        file = await add_case(db, card_due=False)
        case_id = file.case.id
        assert await outcomes.unfinished(db) == []
        message = replace(file.messages[0], wanted=False, due=True)
        penalty = replace(file.penalties[0], timeout_wanted=1798782280.123456, due=True)
        await cases.put_messages(db, [message])
        await cases.put_penalties(db, [penalty])
        assert await outcomes.unfinished(db) == [(GUILD, case_id)]
        assert await outcomes.due_work(db, GUILD, case_id) == Work({case_id}, [message], [penalty])

        done = Work(
            {case_id},
            [replace(message, present=False, live_ids=[], due=False)],
            [replace(penalty, timeout_given=penalty.timeout_wanted, due=False)],
        )
        await outcomes.save_outcomes(db, done)
        stored = await cases.open_file(db, GUILD, case_id)
        assert (stored.messages, stored.penalties) == (done.messages, done.penalties)
        assert stored.case.card_due

        # A moderator overturns the case while the bot is still acting on it.
        await cases.put_messages(db, [replace(message, wanted=True)])
        await cases.put_penalties(db, [replace(penalty, timeout_wanted=None)])
        await outcomes.save_outcomes(db, done)
        due = await outcomes.due_work(db, GUILD, case_id)
        assert [(one.wanted, one.present) for one in due.messages] == [(True, False)]
        assert [one.timeout_given for one in due.penalties] == [penalty.timeout_wanted]


async def test_strikes_follow_the_cases_status_and_expire(database):
    async with database.write() as db:
        automatic = await add_case(db)
        await add_case(db, enforced=False)
        await add_case(db, status=Status.OVERTURNED)
        await add_case(db, status=Status.CONFIRMED, guild_id=2)
        assert await cases.distrusted(db, GUILD, 10) == {}
        await add_case(db, enforced=False, status=Status.REMOVED)
        assert await cases.distrusted(db, GUILD, 10) == {AUTHOR: 50}
        assert await cases.strikes(db, GUILD, [AUTHOR, BIG_ID], 10) == {AUTHOR: 2}
        assert await cases.strikes(db, GUILD, [AUTHOR], 10, automatic.case.id) == {AUTHOR: 1}
        assert await cases.strikes(db, GUILD, [AUTHOR], 60) == {}
        assert await cases.distrusted(db, GUILD, 60) == {}


async def test_the_queue_pages_by_doubt_within_the_given_channels(database):
    async with database.write() as db:
        sure, unsure = [(await add_case(db, doubt=doubt)).case.id for doubt in (0.1, 0.9)]
        await add_case(db, channel_id=5)
        await add_case(db, channel_id=6, status=Status.CONFIRMED)
        await add_case(db, expires_at=None)
        assert sorted(await cases.queue_channels(db, GUILD)) == [5, CHANNEL]
        pages = [await cases.queue(db, GUILD, [CHANNEL], page) for page in (0, 1, 2, -1)]
        assert pages == [(unsure, 2), (sure, 2), (unsure, 2), (sure, 2)]
        assert await cases.queue(db, GUILD, [], 0) == (None, 0)


async def test_a_removal_shows_in_every_case_that_holds_the_message(database):
    async with database.write() as db:
        first, second = await add_case(db), await add_case(db, card_id=7, card_due=False)
        await cases.keep_file(db, first.messages[0], 0, b"kept")
        removed = replace(first.messages[0], wanted=False, present=False, live_ids=[])
        others = await outcomes.save_outcomes(db, Work({first.case.id}, [removed]))
        after = await cases.open_file(db, GUILD, second.case.id)
        assert (others, after.case.card_due) == ({second.case.id}, True)
        assert after.messages == [replace(removed, case_id=second.case.id)]
        assert await cases.kept_files(db, after.messages[0]) == {0: b"kept"}

        assert await cases.held_elsewhere(db, second.case.id) == {MESSAGE}
        await cases.change(db, [first.case.id], status=Status.OVERTURNED)
        assert await cases.held_elsewhere(db, second.case.id) == set()
