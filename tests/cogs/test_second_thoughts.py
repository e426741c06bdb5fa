"""Undoing rulings, stale and failed buttons, and the limits of a moderator's reach."""

import random

import pytest

from tests.cogs.scene import ADVERT, DELETE_ALL, FLAG_ONLY, LEARNING, ODDITY, SCAM, said
from tests.cogs.teaching import downloads, fingerprints, labels, mark, run, vault
from tests.media.drawings import photo, saved


async def test_undoing_not_spam_brings_back_the_fingerprint_that_it_replaced(scene):
    await mark(scene)
    await scene.member("second").send(scene.general, ODDITY)
    await scene.press("Not spam")
    await scene.restart()
    await scene.press("Undo")
    await scene.member("third").send(scene.general, ODDITY)
    assert scene.texts() == []


async def test_undoing_not_spam_brings_back_a_marked_picture(scene):
    picture = [("a.png", saved(photo(1)))]
    message = await scene.stranger.send(scene.general, "", attachments=picture)
    await scene.mod.context_menu(scene.general, "Mark unwanted", message)
    await scene.member("second").send(scene.general, "", attachments=picture)
    shown = await scene.press("Show pictures")
    assert downloads(scene, shown) == {"SPOILER_0.png": picture[0][1]}
    await scene.press("Not spam")
    await scene.press("Undo")
    await scene.member("third").send(scene.general, "", attachments=picture)
    assert scene.texts() == []


async def test_undoing_not_spam_resumes_the_timeout(scene):
    await scene.at_once((scene.stranger, room, SCAM) for room in scene.channels(4))
    await scene.press("Not spam")
    assert not scene.timed_out(scene.stranger)
    await scene.press("Undo")
    assert scene.timed_out(scene.stranger)


async def test_undoing_a_confirmation_leaves_a_moderators_timeout_which_the_card_can_lift(scene):
    await scene.configure(FLAG_ONLY)
    await scene.stranger.send(scene.general, ADVERT)
    await scene.mod.select((await scene.press("Time out")).response, ["60"])
    await scene.press("Confirm")
    await scene.press("Undo")
    assert scene.timed_out(scene.stranger)
    await scene.mod.select((await scene.press("Time out")).response, ["0"])
    assert not scene.timed_out(scene.stranger)


async def test_a_marked_message_changes_category_without_coming_back(scene):
    await scene.configure(top=LEARNING)
    asked = await scene.press("Change category", on=await mark(scene))
    await scene.mod.select(asked.response, ["gambling"])
    assert await scene.lessons() == {ODDITY: "gambling"}
    assert scene.calls("POST", f"/channels/{scene.general.id}/messages") == []
    await scene.press("Undo")
    assert await scene.lessons() == {}
    assert "Reopened" in scene.card_text()


async def test_nobody_is_punished_from_a_question_that_predates_their_clearing(scene):
    await scene.stranger.send(scene.general, SCAM)
    ban, timeout = await scene.press("Ban"), await scene.press("Time out")
    await scene.press("Not spam", scene.admin)
    assert "already dealt" in said(await scene.press("Ban 1", on=ban))
    assert "already dealt" in said(await scene.mod.select(timeout.response, ["60"]))
    assert not (scene.guild.get_ban(scene.stranger) or scene.timed_out(scene.stranger))


async def test_the_card_can_lift_its_ban(scene):
    await scene.stranger.send(scene.general, SCAM)
    await scene.press("Ban 1", on=await scene.press("Ban"))
    await scene.press("Not spam")
    await scene.press("Unban")
    assert scene.guild.get_ban(scene.stranger) is None


async def test_what_discord_refused_can_be_tried_again(scene):
    await scene.stranger.send(scene.general, SCAM)
    scene.env.inject_error("POST", f"/channels/{scene.general.id}/messages", status=403, code=50013)
    assert "Could not put back" in said(await scene.press("Not spam"))
    assert "Put back." in said(await scene.press("Try again"))
    assert scene.texts()[0].endswith(SCAM)


async def test_the_ladder_never_times_out_a_moderator(scene):
    await scene.configure('mode = "enforce"\nstrike_ladder = [60]')
    peer = scene.member("peer", roles=[scene.mod_role])
    await mark(scene, author=peer)
    await mark(scene, "hello")
    assert (scene.timed_out(peer), scene.timed_out(scene.stranger)) == (False, True)


async def test_marking_one_message_leaves_its_copy_in_a_channel_that_one_cannot_read(scene):
    await scene.configure(FLAG_ONLY)
    hidden = vault(scene)
    await scene.post(scene.member("other"), hidden, ADVERT)
    assert "Deleted." in said(await mark(scene, ADVERT))
    assert (scene.texts(), scene.texts(hidden)) == ([], [ADVERT])


async def test_copies_are_not_removed_where_their_category_is_allowed(scene):
    (jobs,) = scene.channels(1)
    await run(scene, "allow", category="spam", channel=jobs)
    await scene.member("other").send(jobs, ODDITY)
    assert labels(await mark(scene)) == ["Undo", "Change category"]


async def test_an_approved_link_is_not_removed_when_it_unfurls(scene):
    await scene.configure(DELETE_ALL)
    text = f"{ODDITY} https://walrus.example/join"
    preview = {"type": "link", "url": "https://walrus.example/join", "title": "Join the walruses"}
    await scene.post(scene.stranger, content=text)
    await scene.press("Not spam")
    await scene.post(scene.stranger, content=text, embeds=[preview])
    assert scene.texts()[1:] == [text]


async def test_not_spam_says_when_a_block_list_will_remove_it_again(scene):
    await scene.configure('mode = "enforce"\nblocked_domains = ["walrus.example"]')
    await scene.stranger.send(scene.general, "see https://walrus.example/join")
    assert "block list" in said(await scene.press("Not spam"))


async def test_text_that_a_card_cuts_short_can_be_read_whole(scene):
    await scene.configure(DELETE_ALL)
    text = "<*>" * 665 + " end"  # escaping doubles it
    await scene.stranger.send(scene.general, text)
    shown = await scene.press("Show text")
    assert downloads(scene, shown) == {"case-1.txt": f"stranger:\n{text}".encode()}


async def test_looking_into_a_case_in_the_queue_leads_back_to_it(scene):
    await scene.stranger.send(scene.general, SCAM)
    why = await scene.press("Why?", on=await run(scene, "review"))
    assert "Case 1" in said(await scene.press("Back", on=why))


async def test_why_says_when_nothing_would_be_done(scene):
    message = await scene.mod.send(scene.general, SCAM)
    assert "is a moderator" in said(await scene.mod.context_menu(scene.general, "Why?", message))
    await run(scene, "set", setting="paused", value="true", channel=scene.general)
    assert "paused or exempt" in said(await run(scene, "test", text=SCAM))
    assert "/dechaff unset" in said(await run(scene, "status", channel=scene.general))


async def test_undo_puts_back_the_text_that_was_really_removed(scene):
    await scene.configure(FLAG_ONLY, LEARNING)
    message = await scene.stranger.send(scene.general, ADVERT)
    await scene.stranger.edit(message, "sorry, wrong server")
    assert "edited since" in said(await scene.press("Confirm"))
    assert await scene.lessons() == {ADVERT: "spam"}
    await scene.press("Undo")
    assert scene.texts()[0].endswith("\nsorry, wrong server")


async def test_what_its_author_took_down_is_never_put_back(scene):
    await scene.configure(FLAG_ONLY)
    await scene.stranger.delete(await scene.stranger.send(scene.general, ADVERT))
    assert "Already deleted" in said(await scene.press("Confirm"))
    await scene.press("Undo")
    await scene.press("Not spam")
    assert scene.texts() == []


async def test_a_slip_cannot_block_every_site(scene):
    reply = await run(scene, "set", setting="blocked_domains", value="bad com")
    assert "Give a whole domain" in said(reply)
    assert not (await scene.server()).rules().settings.blocked_domains


async def test_a_file_that_contradicts_the_lessons_warns_before_it_counts(scene):
    await run(scene, "teach", text=ODDITY, category="normal")
    file = ("chat.txt", f"good morning\n{ODDITY} again".encode())
    warned = await run(scene, "import", file=file, category="spam")
    assert "say the opposite" in said(warned)
    assert await scene.lessons() == {ODDITY: "normal"}
    await scene.press("Teach anyway", on=warned)
    assert len(await scene.lessons()) == 3


@pytest.mark.parametrize("seed", range(2))
async def test_after_any_presses_the_channels_and_lessons_follow_the_standing_ruling(scene, seed):
    rng, rooms = random.Random(seed), scene.channels(2)
    await scene.configure(FLAG_ONLY, LEARNING)
    await scene.at_once((scene.member(f"tout{n}"), room, ADVERT) for n, room in enumerate(rooms))
    for _ in range(6):
        label = rng.choice(["Confirm", "Not spam", "Remove without teaching"])
        await scene.press(label)
        taught = {"Confirm": {ADVERT: "spam"}, "Not spam": {ADVERT: "normal"}}.get(label, {})
        assert [len(scene.texts(room)) for room in rooms] == [label == "Not spam"] * 2
        assert await scene.lessons() == taught
        await scene.press("Undo")
        assert all(scene.texts(room)[0].endswith(ADVERT) for room in rooms)
        assert (await scene.lessons(), await fingerprints(scene)) == ({}, [])


async def test_undo_puts_a_forum_post_back_with_its_title(scene):
    await scene.configure(FLAG_ONLY)
    forum, backend = scene.guild.create_forum_channel("help"), scene.env.backend
    thread = backend.create_thread(forum.id, "Cheap boosting", scene.stranger.id)
    starter = backend.prepare_message(thread.id, scene.stranger.id, ADVERT)
    starter.id = thread.id  # as on Discord
    backend.commit_message(starter)
    await scene.env.settle()
    await scene.press("Confirm")
    assert (forum.threads[0].name, scene.texts(forum.threads[0])) == ("[removed]", [])
    await scene.press("Undo")
    assert forum.threads[0].name == "Cheap boosting"
    assert scene.texts(forum.threads[0])[0].endswith(ADVERT)


async def test_cases_that_share_a_message_agree_on_where_it_is(scene):
    (room,) = scene.channels(1)
    copy = await scene.member("other").send(room, ODDITY, attachments=[("a.bin", b"kept")])
    await scene.stranger.context_menu(room, "Report to moderators", copy)
    message = await scene.stranger.send(scene.general, ODDITY)
    marked = await scene.mod.context_menu(scene.general, "Mark unwanted", message)
    await scene.press("Remove recent copies (1)", on=marked)
    assert "Reported" in scene.card_text(0)
    assert "Deleted." in scene.card_text(0)

    for label in ("Remove without teaching", "Undo"):  # the other ruling still stands
        await scene.mod.click(scene.cards()[0], label=label)
    assert scene.texts(room) == []
    await scene.mod.click(scene.cards()[0], label="Not spam")
    await scene.mod.click(scene.cards()[1], label="Undo")
    [back] = room.history()
    assert [file.filename for file in back.attachments] == ["a.bin"]
