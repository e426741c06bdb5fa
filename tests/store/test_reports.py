"""The queries behind searching, the log, the statistics and tuning."""

from dataclasses import replace

from dechaff.core.lesson import Lesson, text_key
from dechaff.core.settings import DAY
from dechaff.core.verdict import Action
from dechaff.store import cases, catalogue, guilds, journal, lessons, marks, tallies, tuning
from dechaff.store.catalogue import FINGERPRINT, Search
from dechaff.store.records import Status
from tests.store.samples import AUTHOR, BIG_ID, CHANNEL, GUILD, MESSAGE, a_mark, add_case, teach


async def test_a_search_finds_only_what_its_reader_may_see(database):
    await teach(database, GUILD, **{"100% Free 红包": "scam", "100 free": "normal"})
    private = lessons.stored(Lesson("free talk", "normal"), BIG_ID, 3.0, AUTHOR, CHANNEL)
    async with database.write() as db:
        edits = await lessons.plan_teaching(db, GUILD, [private])
        await lessons.apply(db, GUILD, edits, 3.0, BIG_ID, "teach")
        await marks.put(db, [a_mark("m", guild_id=GUILD, marked_at=2.0, case_id=12)])

        async def found(readable, **terms):
            entries = await catalogue.find(db, GUILD, readable, Search(**terms), 10)
            assert await catalogue.count(db, GUILD, readable, Search(**terms)) == len(entries)
            return [entry.text or entry.key for entry in entries]

        assert await catalogue.channels(db, GUILD) == [CHANNEL]
        assert sorted(await found([])) == ["100 free", "100% Free 红包"]
        assert await found([CHANNEL], by=BIG_ID) == ["free talk", "m"]
        assert await found([], words="FREE 0%") == await found([], words="红") == ["100% Free 红包"]
        assert (
            await found([CHANNEL], words="#12") == await found([CHANNEL], kind=FINGERPRINT) == ["m"]
        )
        assert await found([], kind="lesson", label="normal") == ["100 free"]


async def test_the_log_pages_newest_first(database):
    async with database.write() as db:
        await guilds.ensure(db, GUILD)
        first = await guilds.log_change(db, GUILD, 1.0, BIG_ID, "settings", scope=CHANNEL)
        second = await guilds.log_change(db, GUILD, 2.0, None, "import")
        assert [row.id for row in await journal.page(db, GUILD, [], 0, 0, 9)] == [second, first]
        [change] = await journal.page(db, GUILD, ["settings"], BIG_ID, 0, 9)
        assert change.detail == {"scope": CHANNEL}
        assert await tuning.settings_change(db, GUILD, first) == change
        assert await tuning.settings_change(db, GUILD, second) is None


async def test_cases_are_counted_by_day_and_the_moderators_category(database):
    day = 25_000  # its seconds no longer fit in 32 bits
    async with database.write() as db:
        await add_case(db, at=day * DAY - 1)
        await add_case(db, at=(day + 0.1) * DAY)
        await add_case(db, at=(day + 0.9) * DAY)
        await add_case(db, at=(day + 1) * DAY, status=Status.CONFIRMED, label="adult")
        await guilds.count_screened(db, {(GUILD, day, "en"): 2, (GUILD, day, "zh"): 3})
        assert await tallies.open_cases(db, GUILD) == 3
        assert await tallies.screened(db, GUILD, day) == {day: 5}
        assert sorted(await tallies.case_counts(db, GUILD, day)) == [
            (day, "scam", "zh", Action.DELETE, True, Status.OPEN, 2),
            (day + 1, "adult", "zh", Action.DELETE, True, Status.CONFIRMED, 1),
        ]


async def test_tuning_reads_the_first_message_of_each_ruled_case(database):
    await teach(database, GUILD, at=1.0, old="spam")
    await teach(database, GUILD, at=2.0, new="spam")
    async with database.write() as db:
        for status in Status:
            file = await add_case(db, status=status)
            await cases.put_messages(db, [replace(file.messages[0], id=5, at=9.0)])
        assert await tuning.reviewed_channels(db, GUILD) == [CHANNEL]
        found = await tuning.reviewed(db, GUILD, [CHANNEL], 9)
        assert [(row.message_id, row.unwanted) for row in found] == [
            (MESSAGE, False),
            (MESSAGE, True),
        ]
        assert await tuning.latest_lessons(db, GUILD, 1) == {text_key("new"): Lesson("new", "spam")}
