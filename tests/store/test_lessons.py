import random

import pytest

from dechaff.core.errors import DechaffError
from dechaff.core.lesson import MAX_CATEGORIES, Lesson, text_key
from dechaff.store import guilds, lessons
from tests.store.samples import BIG_ID, labels, teach


async def change(database, plan, items, at):
    async with database.write() as db:
        await guilds.revise(db, 1)
        return await lessons.apply(db, 1, await plan(db, 1, items), at, BIG_ID, "test")


async def load(database):
    async with database.read() as db:
        return await lessons.load(db, 1)


def typed(text, label, at):
    return [lessons.stored(Lesson(text, label), BIG_ID, at)]


async def test_a_text_has_one_label_in_each_server(database):
    await teach(database, a="spam", b="spam")
    await teach(database, BIG_ID, a="scam")
    edits = await teach(database, **{"a": "normal", "b": "scam", " b ": "spam"})
    assert [edit.after.text for edit in edits] == ["a"]
    assert await labels(database) == {"a": "normal", "b": "spam"}
    assert await labels(database, BIG_ID) == {"a": "scam"}


async def test_any_text_can_be_stored(database):
    await teach(database, **{"a\0\ud83d '; -- 😀": "垃圾"})
    [stored] = await load(database)
    assert stored.lesson == Lesson("a\ufffd\ufffd '; -- 😀", "垃圾")
    assert stored.key == text_key(stored.text)


async def test_a_long_import_is_stored_whole_and_taken_back_whole(database):
    many = {f"lesson {number}": "spam" for number in range(1201)}
    await teach(database, **many)
    assert await labels(database) == many
    await change(database, lessons.plan_reverting, [1], 2.0)
    assert await labels(database) == {}


async def test_an_import_past_a_limit_stores_nothing(database):
    await teach(database, **{f"text {n}": f"kind {n}" for n in range(MAX_CATEGORIES)})
    with pytest.raises(DechaffError, match="categories"):
        await teach(database, fine="normal", extra="one more")
    assert len(await labels(database)) == MAX_CATEGORIES


async def test_relabelling_keeps_where_a_lesson_came_from(database):
    from_member = lessons.stored(Lesson("a", "spam"), 5, 1.0, author_id=BIG_ID, channel_id=BIG_ID)
    await change(database, lessons.plan_teaching, [from_member], 1.0)
    await change(database, lessons.plan_teaching, typed("a", "scam", 2.0), 2.0)
    [stored] = await load(database)
    assert (stored.label, stored.author_id, stored.channel_id) == ("scam", BIG_ID, BIG_ID)


async def test_taking_back_spares_a_later_change_and_other_servers(database):
    first = await change(database, lessons.plan_teaching, typed("a", "spam", 1.0), 1.0)
    second = await change(database, lessons.plan_teaching, typed("a", "scam", 2.0), 2.0)
    await teach(database, 2, at=2.0, a="scam")
    async with database.read() as db:
        assert await lessons.plan_reverting(db, 1, [first]) == []
        assert await lessons.plan_reverting(db, 2, [second]) == []


async def test_taking_back_the_latest_changes_restores_what_was_before_them(database):
    chance = random.Random(1)
    states, change_ids = [], []
    for at in range(40):
        states.append(await load(database))
        text = chance.choice("abc")
        plan, items = chance.choice(
            [
                (lessons.plan_teaching, typed(text, "spam", at + 0.1)),
                (lessons.plan_teaching, typed(text, "normal", at + 0.1)),
                (lessons.plan_forgetting, [text_key(text)]),
                (lessons.plan_reverting, change_ids[-2:]),
            ]
        )
        change_ids.append(await change(database, plan, items, at))
    now = {row.key: row for row in await load(database)}
    async with database.read() as db:
        for since, state in enumerate(states):
            edits = await lessons.plan_reverting(db, 1, change_ids[since:])
            reverted = now | {edit.key: edit.after for edit in edits}
            assert set(filter(None, reverted.values())) == set(state)
