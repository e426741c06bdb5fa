from dataclasses import replace

from dechaff.core.lesson import Lesson, text_key
from dechaff.store import cases, lessons, marks, personal
from tests.store.samples import AUTHOR, CHANNEL, GUILD, a_mark, add_case, contents


async def test_erasure_leaves_nothing_of_a_member_and_all_of_the_others(database):
    theirs = [lessons.stored(Lesson(f"微信 {n}", "spam"), 5, 1.0, AUTHOR, CHANNEL) for n in (1, 2)]
    async with database.write() as db:
        alone = await add_case(db, appealed_by=AUTHOR, appeal="微信", reported_by=AUTHOR)
        shared = await add_case(db)
        other = replace(shared.messages[0], id=5, author_id=6, channel_id=7, text="a", content="a")
        await cases.put_messages(db, [other])
        await cases.keep_file(db, alone.messages[0], 0, b"their file")
        await marks.put(db, [a_mark("m", guild_id=GUILD)])
        await lessons.apply(
            db, GUILD, await lessons.plan_teaching(db, GUILD, theirs), 1, 5, "teach"
        )
        edits = await lessons.plan_forgetting(db, GUILD, [theirs[0].key])
        await lessons.apply(db, GUILD, edits, 2, 5, "forget")
        assert [await personal.request(db, GUILD, AUTHOR, now) for now in (3, 4)] == [True, False]
        assert await personal.requests(db, GUILD) == {AUTHOR: 3}
        assert await personal.authors(db, GUILD, "名", 9) == {AUTHOR: "名", 6: "名"}

        held = await personal.held(db, GUILD, AUTHOR, 10)
        assert (len(held.messages), held.files, held.strikes) == (2, 1, 2)
        assert (held.lessons, [one.text for one in held.forgotten]) == (theirs[1:], ["微信 1"])
        assert await personal.erase(db, GUILD, AUTHOR, held) == {alone.case.id, shared.case.id}

        await personal.drop_spent_penalties(db, GUILD, AUTHOR, 10)
        assert (await personal.held(db, GUILD, AUTHOR, 10)).strikes == 2
        await personal.drop_spent_penalties(db, GUILD, AUTHOR, 1798782280.5)
        left = await cases.open_file(db, GUILD, shared.case.id)
        assert (left.messages, left.case.channel_id) == ([other], 7)
    everything = repr(await contents(database))
    traces = ["微信", "their file", str(AUTHOR), text_key("微信 1"), text_key("微信 2")]
    assert [trace for trace in traces if trace in everything] == []
