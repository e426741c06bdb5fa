"""Rollback, teaching a channel, export, import, and the log of them all."""

import json

import discord
import pytest

from dechaff.cogs.commands import log
from dechaff.service.changes import changing
from tests.cogs.scene import ODDITY, said
from tests.cogs.teaching import (
    LEARNING,
    SECRET,
    downloads,
    fingerprints,
    labels,
    live,
    mark,
    pick,
    run,
    store,
    vault,
)

AWKWARD = ['=HYPERLINK("x")', "two\r\nlines; with, commas", "'+1", "加微信 领彩金 🎲"]


async def test_a_rollback_is_previewed_carried_out_and_undone(scene):
    await run(scene, "teach", text="from long ago", category="spam")
    await store(scene, ["kept", "wrongly forgotten", "wrongly moved"])
    await scene.pass_time(hours=2)
    await run(scene, "teach", text="wrongly taught", category="spam")
    await run(scene, "teach", text="wrongly moved", category="normal")
    await run(scene, "forget", text="wrongly forgotten")
    await mark(scene)
    before = await scene.lessons()

    preview = await run(scene, "rollback", scene.admin, moderator=scene.mod)
    assert "Lessons forgotten: 2" in said(preview)
    preview = await pick(scene, preview, "The last hour", scene.admin)
    for effect in ("learned: spam 1", "category: 1", "Lessons forgotten: 1", "prints forgotten: 1"):
        assert effect in said(preview)
    assert await scene.lessons() == before

    done = await scene.press("Roll back", scene.admin, preview)
    expected = ["from long ago", "kept", "wrongly forgotten", "wrongly moved"]
    assert await scene.lessons() == dict.fromkeys(expected, "spam")
    assert await fingerprints(scene) == []
    await scene.press("Undo", scene.admin, done)
    assert await scene.lessons() == before
    assert len(await fingerprints(scene)) == 1


async def test_a_rollback_quotes_nothing_from_a_closed_channel(scene):
    assert labels(await run(scene, "rollback", moderator=scene.admin)) == []
    await store(scene, [SECRET], author=scene.stranger, channel=vault(scene))
    await store(scene, [ODDITY], author=scene.stranger, channel=scene.general)
    await run(scene, "forget", text=ODDITY)
    assert "trombones" not in said(await run(scene, "rollback", moderator=scene.admin))
    assert "walrus" in said(await run(scene, "rollback", moderator=scene.mod))


async def test_a_channel_is_taught_only_with_the_operators_consent(scene):
    await scene.stranger.send(scene.general, "good morning")
    assert "learn_from_members" in said(await run(scene, "teach-channel"))
    assert await scene.lessons() == {}


async def test_a_channel_is_taught_as_one_batch_without_bots_cases_or_known_spam(scene):
    await scene.configure('mode = "watch"', LEARNING)
    chat = ["good morning", "今晚一起吃饭吗", "good morning"]
    for text in chat:
        await scene.mod.send(scene.general, text)
    await scene.guild.create_webhook(scene.general).send("the build has passed")
    reported = await scene.stranger.send(scene.general, "see you at eight")
    await scene.admin.context_menu(scene.general, "Report to moderators", reported)
    await scene.mod.send(scene.general, f"{ODDITY} again")
    await store(scene, [ODDITY])

    taught = await run(scene, "teach-channel")
    assert "learned: normal 2" in said(taught)
    assert await scene.lessons() == {ODDITY: "spam", **dict.fromkeys(chat, "normal")}
    shown = await pick(scene, await run(scene, "lessons", search="morning"), "1.")
    assert f"<@{scene.mod.id}> in <#{scene.general.id}>" in said(shown)
    await scene.press("Undo", on=taught)
    assert await scene.lessons() == {ODDITY: "spam"}


async def test_a_channel_must_be_readable_by_the_caller_and_the_bot(scene):
    await scene.configure(top=LEARNING)
    closed = scene.guild.create_text_channel(
        "closed",
        overwrites={scene.mod_role: discord.PermissionOverwrite(read_message_history=False)},
    )
    await scene.admin.send(closed, SECRET)
    assert "you can read" in said(await run(scene, "teach-channel", channel=closed))
    blind = scene.guild.create_text_channel(
        "blind", overwrites={scene.guild.me: discord.PermissionOverwrite(view_channel=False)}
    )
    assert "I need View Channel" in said(await run(scene, "teach-channel", channel=blind))
    assert await scene.lessons() == {}
    await run(scene, "teach-channel", scene.admin, channel=closed, count=1)
    assert await scene.lessons() == {SECRET: "normal"}


@pytest.mark.parametrize("format", ["jsonl", "csv"])
async def test_an_export_imports_again_unchanged(scene, format):
    await store(scene, AWKWARD)
    await store(scene, ["hello"], "normal")
    before = await scene.lessons()
    [file] = downloads(scene, await run(scene, "export", format=format)).items()
    await scene.press("Roll back", on=await run(scene, "rollback", moderator=scene.admin))
    assert "no lessons" in said(await run(scene, "export"))

    imported = await run(scene, "import", file=file)
    assert "learned: spam 4, normal 1" in said(imported)
    assert await scene.lessons() == before
    assert "known already: 5" in said(await run(scene, "import", file=file))
    await scene.press("Undo", on=imported)
    assert await scene.lessons() == {}


@pytest.mark.parametrize("format", ["jsonl", "csv"])
async def test_a_members_lesson_stays_private_and_erasable_after_a_round_trip(scene, format):
    await store(scene, [SECRET], author=scene.stranger, channel=vault(scene))
    [file] = downloads(scene, await run(scene, "export", scene.admin, format=format)).items()
    await scene.press("Roll back", on=await run(scene, "rollback", moderator=scene.admin))
    await run(scene, "import", file=file)
    assert "trombones" not in said(await run(scene, "lessons"))
    assert scene.admin.mention in said(await run(scene, "lessons", scene.admin))
    asked = await run(scene, "erase", scene.admin, member=scene.stranger)
    await scene.press("Erase for good", scene.admin, asked)
    assert await scene.lessons() == {}


async def test_an_export_holds_only_what_the_caller_can_read(scene):
    await store(scene, [SECRET], author=scene.stranger, channel=vault(scene))
    await store(scene, [ODDITY], "scam", scene.stranger, scene.general)

    async def exported(actor, **options):
        [data] = downloads(scene, await run(scene, "export", actor, **options)).values()
        return {json.loads(line)["text"] for line in data.splitlines()}

    assert await exported(scene.mod) == {ODDITY}
    assert await exported(scene.admin) == {ODDITY, SECRET}
    assert await exported(scene.admin, category="spam") == {SECRET}


async def test_a_large_export_comes_in_whole_parts_or_names_the_remedy(scene, monkeypatch):
    await store(scene, [f"lesson {number:03}" for number in range(450)])
    before = await scene.lessons()
    monkeypatch.setattr(live("uploads"), "MAX_BYTES", 20_000)
    parts = downloads(scene, await run(scene, "export", format="csv"))
    assert len(parts) == 3
    assert all(len(data) <= 20_000 for data in parts.values())
    monkeypatch.setattr(live("uploads"), "MAX_PARTS", 2)
    assert "one category at a time" in said(await run(scene, "export", format="csv"))

    await scene.press("Roll back", on=await run(scene, "rollback", moderator=scene.admin))
    for part in parts.items():
        await run(scene, "import", file=part)
    assert await scene.lessons() == before


async def test_a_bad_import_teaches_nothing_and_says_why(scene, monkeypatch):
    rows = b"text,label\nfine,spam\nunlabelled,\n"
    assert "line 3" in said(await run(scene, "import", file=("a.csv", rows)))
    assert "UTF-8" in said(await run(scene, "import", file=("a.txt", "你好".encode("gbk"))))
    assert await scene.lessons() == {}
    await run(scene, "import", file=("a.csv", rows), category="normal")
    assert await scene.lessons() == {"fine": "spam", "unlabelled": "normal"}

    async def fail(_url, _max_bytes):
        return None

    monkeypatch.setattr(scene.desk.downloader, "fetch", fail)
    assert "could not download" in said(await run(scene, "import", file=("a.csv", rows)))
    assert "over 25 MB" in said(await run(scene, "import", file=("a.csv", bytes(25_000_001))))


async def test_the_log_words_every_kind_of_change(scene):
    await scene.configure(top=LEARNING)
    await scene.press("Undo", on=await run(scene, "teach", text="one", category="spam"))
    await run(scene, "import", file=("a.txt", b"two\nthree"), category="scam")
    await pick(scene, await pick(scene, await run(scene, "lessons"), "1."), "normal")
    await scene.mod.send(scene.general, "good morning")
    await run(scene, "teach-channel")
    await mark(scene)
    await scene.press("Undo", on=await run(scene, "forget", text=ODDITY))
    await scene.press("Roll back", on=await run(scene, "rollback", moderator=scene.mod))
    asked = await run(scene, "erase", scene.admin, member=scene.stranger)
    await scene.press("Erase for good", scene.admin, asked)
    async with changing(scene.desk.servers, scene.guild.id, scene.admin.id) as change:
        await change.override(0, {"log_channel": scene.log.id, "exempt_roles": [scene.mod_role.id]})
        await change.override(scene.general.id, {"level": "strict"})
        await change.log("sanction", case=1, sanction="ban", members=2)
        await change.brake()

    page = await run(scene, "log")
    text = said(page)
    older = await scene.press("Older", on=page)
    text += said(older)
    assert labels(older) == ["Newer"]
    for wording in (*log._LESSON_CHANGES.values(), *log._OTHER_CHANGES.values()):
        assert wording.partition("{")[0] in text
    for expected in (
        "2 learned as scam",
        "Confirmed case 1",
        "members banned: 2",
        f"`log_channel` not set → <#{scene.log.id}>",
        f"<@&{scene.mod_role.id}>",
        f"<#{scene.general.id}> `level` not set → strict",
    ):
        assert expected in text
    assert "walrus" not in text
    assert "Taught" not in said(await run(scene, "log", about="settings"))
    assert "Taught" not in said(await run(scene, "log", moderator=scene.admin))


async def test_a_change_is_undone_from_the_log(scene):
    assert "No changes" in said(await run(scene, "log"))
    await store(scene, ["one", "two"])
    await store(scene, ["three"])
    undone = await pick(scene, await run(scene, "log"), "1 ·")
    assert list(await scene.lessons()) == ["three"]
    await scene.press("Redo", on=undone)
    assert len(await scene.lessons()) == 3


async def test_members_can_do_none_of_it(scene):
    await scene.configure(top=LEARNING)
    for command, options in {
        "rollback": {"moderator": scene.mod},
        "teach-channel": {},
        "log": {},
        "export": {},
        "import": {"file": ("a.txt", b"one"), "category": "spam"},
    }.items():
        assert "for moderators" in said(await run(scene, command, scene.stranger, **options))
