import json
import sqlite3
from contextlib import closing

from dechaff.store import sqlite
from tests.cogs.scene import ODDITY, said, text_of
from tests.cogs.teaching import (
    LEARNING,
    SECRET,
    downloads,
    fingerprints,
    labels,
    mark,
    pick,
    run,
    store,
    suggested,
    vault,
)

BLOCKING = 'mode = "enforce"\nnotice = "channel"\nblocked_domains = ["shop.example"]'


def on_disk(scene):
    path = scene.desk.servers.db.backend.path
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


async def erase(scene, **who):
    return await scene.press(
        "Erase for good", scene.admin, await run(scene, "erase", scene.admin, **who)
    )


async def test_a_member_sees_their_own_data_and_nobody_elses(scene):
    assert "none of your messages" in said(await run(scene, "my-data", scene.stranger))
    await scene.configure(top=LEARNING)
    await mark(scene)
    await store(scene, [SECRET], author=scene.stranger, channel=vault(scene))
    await store(scene, ["by another"], author=scene.mod, channel=scene.general)

    shown = await run(scene, "my-data", scene.stranger)
    for line in ("in cases: 1", "as lessons: 2", "no text: 1", "expire: 1", "cannot read now"):
        assert line in said(shown)
    [data] = downloads(scene, shown).values()
    assert {json.loads(line).get("text") for line in data.splitlines()} == {ODDITY, None}
    assert str(scene.mod.id).encode() not in data


async def test_a_request_reaches_the_log_and_only_an_admin_carries_it_out(scene):
    await mark(scene)
    first, second = [await run(scene, "my-data", scene.stranger) for _ in range(2)]
    await scene.press("Ask for erasure", scene.stranger, first)
    assert "already" in said(await scene.press("Ask for erasure", scene.stranger, second))
    [request] = [message for message in scene.log.history() if "erased" in message.content]
    await scene.restart()

    assert "Manage Server" in said(await scene.mod.click(request, label="Review the request"))
    assert "Manage Server" in said(await run(scene, "erase", member=scene.stranger))
    assert await suggested(scene, "erase", "former_member") == {}
    preview = await scene.admin.click(request, label="Review the request")
    assert (await scene.case()).messages
    await scene.press("Erase for good", scene.admin, preview)
    assert not (await scene.case()).messages
    assert "carried out" in said(await scene.admin.click(request, label="Review the request"))
    assert "Nobody has asked" in said(await run(scene, "erase", scene.admin))


async def test_a_request_without_a_log_channel_waits_in_the_list(scene):
    scene.config_path.write_text("ocr = false\n")
    await scene.chores()
    shown = await run(scene, "my-data", scene.stranger)
    assert "could not tell" in said(await scene.press("Ask for erasure", scene.stranger, shown))
    preview = await pick(scene, await run(scene, "erase", scene.admin), "Request 1", scene.admin)
    assert f"<@{scene.stranger.id}>" in said(preview)

    shown = await run(scene, "my-data", scene.stranger)
    await scene.press("Withdraw my request", scene.stranger, shown)
    assert "Nobody has asked" in said(await run(scene, "erase", scene.admin))


async def test_asking_over_and_over_does_not_flood_the_log(scene):
    for _ in range(8):
        shown = await run(scene, "my-data", scene.stranger)
        asked = await scene.press("Ask for erasure", scene.stranger, shown)
        if "several times" not in said(asked):
            await scene.press("Withdraw my request", scene.stranger, asked)
    assert len(scene.texts(scene.log)) == 5


async def test_erasure_leaves_nothing_on_disk_in_memory_or_on_cards(scene):
    await scene.configure(BLOCKING, LEARNING)
    member = scene.regular("quillfeather")
    await member.send(scene.general, "good morning from marrowgate")
    await member.send(
        scene.general,
        f"{ODDITY} https://zanzibar.shop.example/",
        attachments=[("heliotrope.bin", b"kept-bytes-of-mine")],
    )
    notice = scene.general.history()[-1]
    removed = await member.click(notice, label="Appeal")
    form = await scene.press("Ask the moderators to look again", member, removed)
    await member.submit_modal(form, {"reason": "it was my parakeet"})
    await scene.press("Confirm")
    await run(scene, "teach", text=SECRET, category="normal")
    await store(scene, ["forgotten gooseberry"], author=member, channel=scene.general)
    forgotten = await run(scene, "forget", text="forgotten gooseberry")
    traces = ["zanzibar", "heliotrope", "kept-bytes", "parakeet", "gooseberry", "quillfeather"]
    assert all(trace.encode() in on_disk(scene) for trace in traces)
    detector = (await scene.server()).detector
    assert detector.budget.sample

    scene.guild.remove_member(member)
    [user_id] = (await suggested(scene, "erase", "former_member", "quill", scene.admin)).values()
    assert "Attachments kept with them: 1" in said(await erase(scene, former_member=user_id))

    cards = "".join(map(text_of, scene.log.history()))
    assert [trace for trace in traces if trace.encode() in on_disk(scene) or trace in cards] == []
    assert "Nothing to undo" in said(await scene.press("Undo", on=forgotten))
    assert await scene.lessons() == {SECRET: "normal"}
    assert await fingerprints(scene) == []
    assert len(detector.model) == 1
    assert not detector.budget.sample
    assert member.id not in detector.bursts._recent.by_author
    assert (await scene.case()).penalties  # erasure is no pardon


async def test_other_authors_stay_in_a_shared_case(scene):
    await scene.configure(BLOCKING)
    other = scene.member("other")
    await scene.stranger.send(scene.general, f"{ODDITY} heliotrope https://shop.example/")
    await other.send(scene.general, f"{ODDITY} marrowgate https://shop.example/")
    assert len((await scene.case()).messages) == 2

    await erase(scene, member=scene.stranger)
    assert (await scene.case()).author_ids == [other.id]
    assert b"heliotrope" not in on_disk(scene)
    assert "heliotrope" not in scene.card_text()
    assert "marrowgate" in scene.card_text()
    assert "Put back" in said(await scene.press("Not spam"))


async def test_a_message_pasted_into_a_lesson_goes_too(scene):
    await mark(scene)
    await run(scene, "teach", text=ODDITY, category="spam")
    await erase(scene, member=scene.stranger)
    assert b"zanzibar" not in on_disk(scene)


async def test_erasure_stays_within_one_server(scene):
    elsewhere = type(scene)(scene.env, scene.config_path)
    await store(elsewhere, [SECRET], author=scene.stranger, channel=elsewhere.general)
    await store(scene, [SECRET], author=scene.stranger, channel=scene.general)
    await erase(scene, member=scene.stranger)
    assert (await scene.lessons(), await elsewhere.lessons()) == ({}, {SECRET: "spam"})


async def test_no_copy_lingers_in_the_unused_parts_of_the_file(scene):
    """Rows that move between pages leave such copies, even with secure_delete."""
    await store(scene, ["heliotrope"], author=scene.stranger, channel=scene.general)
    with closing(sqlite3.connect(scene.desk.servers.db.backend.path)) as db:
        db.executescript(
            "PRAGMA secure_delete = OFF;"
            "CREATE TABLE moved AS SELECT 'said ' || text FROM dechaff_lessons;"
            "INSERT INTO moved VALUES ('marrowgate'); DELETE FROM moved WHERE rowid = 1"
        )
    await erase(scene, member=scene.stranger)
    assert b"heliotrope" not in on_disk(scene)
    assert b"marrowgate" in on_disk(scene)


async def test_an_admin_is_told_when_the_disk_could_not_be_cleared(scene, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 0.05)
    await mark(scene)
    with closing(sqlite3.connect(scene.desk.servers.db.backend.path)) as reader:
        reader.executescript("BEGIN; SELECT * FROM dechaff_messages")
        unfinished = await erase(scene, member=scene.stranger)
    assert labels(unfinished) == ["Try again"]
    assert "complete" in said(await scene.press("Try again", scene.admin, unfinished))
    assert b"zanzibar" not in on_disk(scene)


async def test_a_former_member_must_be_named_clearly(scene):
    for typed in ("someone", "9" * 19):
        assert "user ID" in said(await run(scene, "erase", scene.admin, former_member=typed))
    both = {"member": scene.mod, "former_member": str(scene.stranger.id)}
    assert "one person" in said(await run(scene, "erase", scene.admin, **both))
