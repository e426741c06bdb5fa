"""Searching and erasing, on both databases. tests/cogs has them as people use them."""

import pytest

from dechaff.core.lesson import Lesson, text_key
from dechaff.core.post import Post
from dechaff.core.verdict import Action, Signal
from dechaff.service.filing import new_message
from dechaff.store import cases, catalogue, guilds, journal, lessons, marks, personal
from dechaff.store.catalogue import FINGERPRINT, Search
from dechaff.store.records import Case, Penalty

GUILD, MODERATOR, LEAVER, OTHER, OPEN, CLOSED = range(2**60, 2**60 + 6)


@pytest.fixture
async def db(database):
    async with database.write() as db:
        await guilds.revise(db, GUILD)
        case = Case(
            guild_id=GUILD,
            at=1,
            channel_id=CLOSED,
            action=Action.DELETE,
            enforced=True,
            category="spam",
            margin=1,
            doubt=0,
            language="en",
            signals=[Signal("blocked_link", Action.DELETE, 0, "mine.example")],
            words=[("mine", 1)],
            appealed_by=LEAVER,
            appeal="sorry",
            expires_at=99,
        )
        await cases.add(db, case)
        posts = [
            Post("Mine 100%", 1, CLOSED, LEAVER, 1, author_name="leaver"),
            Post("theirs 1000", 2, OPEN, OTHER, 2, author_name="other"),
        ]
        filed = [new_message(case.id, post) for post in posts]
        await cases.put_messages(db, filed)
        for message in filed:
            await cases.keep_file(db, message, 0, b"file")
        penalty = Penalty(case_id=case.id, user_id=LEAVER, strike_until=10, automatic=True)
        await cases.put_penalties(db, [penalty])
        taught = [
            lessons.stored(Lesson(it.text, "spam"), MODERATOR, it.at, it.author_id, it.channel_id)
            for it in posts
        ]
        edits = await lessons.plan_teaching(db, GUILD, taught)
        await lessons.apply(db, GUILD, edits, 1, MODERATOR, "teach")
        origin = (case.id, LEAVER, CLOSED, MODERATOR, 3, 99)
        await marks.put(db, [marks.StoredMark(GUILD, "mark", "text", b"", "scam", *origin)])
        yield db


@pytest.mark.parametrize(
    ("search", "readable", "keys"),
    [
        (Search(), [OPEN, CLOSED], ["mark", text_key("theirs 1000"), text_key("Mine 100%")]),
        (Search(by=MODERATOR), [OPEN], [text_key("theirs 1000")]),
        (Search(), [], []),
        (Search("100% mINE"), [OPEN, CLOSED], [text_key("Mine 100%")]),
        (Search("#1", kind=FINGERPRINT), [CLOSED], ["mark"]),
        (Search(label="scam"), [OPEN, CLOSED], ["mark"]),
    ],
)
async def test_a_search_and_its_count_keep_to_readable_channels(db, search, readable, keys):
    assert sorted(await catalogue.channels(db, GUILD)) == [OPEN, CLOSED]
    assert [entry.key for entry in await catalogue.find(db, GUILD, readable, search, 9)] == keys
    assert await catalogue.count(db, GUILD, readable, search) == len(keys)


async def test_erasing_one_author_leaves_the_other_whole(db):
    others = await personal.held(db, GUILD, OTHER, 5)
    assert [await personal.request(db, GUILD, LEAVER, 4) for _ in range(2)] == [True, False]
    assert await personal.authors(db, GUILD, "LEA", 9) == {LEAVER: "leaver"}
    await personal.erase(db, GUILD, LEAVER, await personal.held(db, GUILD, LEAVER, 5))

    assert not (await personal.held(db, GUILD, LEAVER, 5)).erasable
    assert await personal.held(db, GUILD, OTHER, 5) == others
    assert await personal.requests(db, GUILD) == {}
    case = await cases.get(db, GUILD, 1)
    assert (case.channel_id, case.words, case.signals[0].detail) == (OPEN, [], "")
    [change] = await journal.page(db, GUILD, ["teach"], MODERATOR, 0, 9)
    undone = await lessons.plan_reverting(db, GUILD, [change.id])
    assert [edit.key for edit in undone] == [text_key("theirs 1000")]


@pytest.mark.parametrize(("now", "kept"), [(5, 1), (11, 0)])
async def test_a_strike_is_kept_only_while_it_counts(db, now, kept):
    await personal.drop_spent_penalties(db, GUILD, LEAVER, now)
    assert len(await cases.find_penalties(db, GUILD)) == kept
