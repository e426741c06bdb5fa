"""The buttons on a card, the review queue and the right-click menus."""

import asyncio

import discord
import pytest

from dechaff.service import review
from dechaff.store.records import Status
from tests.cogs.scene import ADVERT, DELETE_ALL, FLAG_ONLY, LEARNING, ODDITY, SCAM, said

BUTTONS = [
    "Confirm",
    "Not spam",
    "Change category",
    "Remove without teaching",
    "Why?",
    "Time out",
    "Ban",
]
THANKS = "thanks, that fixed it"


@pytest.fixture
async def flagged(scene):
    await scene.configure(FLAG_ONLY, LEARNING)
    await scene.stranger.send(scene.general, ADVERT)
    return scene


async def test_members_can_press_nothing(flagged):
    for label in BUTTONS:
        assert "for moderators" in said(await flagged.press(label, flagged.stranger))
    message = flagged.general.last_message
    for menu in ("Mark unwanted", "Mark normal", "Why?"):
        assert "for moderators" in said(
            await flagged.stranger.context_menu(flagged.general, menu, message)
        )
    assert "for moderators" in said(await flagged.stranger.slash(flagged.general, "dechaff review"))
    assert (flagged.texts(), await flagged.lessons()) == ([ADVERT], {})


async def test_confirm_works_after_a_restart_and_undo_takes_all_of_it_back(flagged):
    await flagged.restart()
    confirmed = await flagged.press("Confirm")
    assert (flagged.texts(), await flagged.lessons()) == ([], {ADVERT: "spam"})
    assert f"Confirmed by {flagged.mod.mention}" in flagged.card_text()
    await flagged.press("Undo", on=confirmed)
    assert flagged.texts()[0].endswith(ADVERT)
    assert await flagged.lessons() == {}
    await flagged.press("Remove without teaching")
    assert (flagged.texts(), await flagged.lessons()) == ([], {})


async def test_change_category(flagged):
    await flagged.mod.select((await flagged.press("Change category")).response, ["gambling"])
    assert await flagged.lessons() == {ADVERT: "gambling"}
    assert "Confirmed · gambling" in flagged.card_text()


async def test_two_moderators_at_once_resolve_it_once(flagged):
    servers, file = flagged.desk.servers, await flagged.case()
    rulings = await asyncio.gather(
        review.resolve(servers, file, Status.CONFIRMED, "spam", flagged.mod.id),
        review.resolve(servers, file, Status.OVERTURNED, "normal", flagged.admin.id),
    )
    assert sum(ruling is not None for ruling in rulings) == 1
    assert await flagged.lessons() == {ADVERT: (await flagged.case()).case.label}


async def test_a_stale_button_says_who_was_first(flagged):
    queue = await flagged.admin.slash(flagged.log, "dechaff review")
    await flagged.press("Confirm")
    assert f"{flagged.mod.mention} has already" in said(
        await flagged.press("Not spam", flagged.admin, queue)
    )


async def test_not_spam_puts_a_long_post_back_whole_and_it_stays(scene):
    await scene.configure(DELETE_ALL)
    essay = " ".join(
        f"Step {number}: @everyone tightens bolt {number * 7}." for number in range(95)
    )
    backend = scene.env.backend
    files = backend.store_attachments(scene.general.id, [("plan.bin", b"plan"), ("huge.bin", b"")])
    files[1]["size"] = 50 * 2**20
    message = backend.prepare_message(scene.general.id, scene.stranger.id, "", attachments=files)
    message.content = essay
    backend.commit_message(message)
    await scene.env.settle()
    assert scene.texts() == []
    assert "huge.bin" in scene.card_text().partition("could not be kept")[2]

    await scene.press("Not spam")
    heading, _, body = "".join(scene.texts()).partition("\n")
    assert scene.stranger.mention in heading
    assert body == essay
    assert [file.filename for file in scene.general.last_message.attachments] == ["plan.bin"]
    reposts = scene.calls("POST", f"/channels/{scene.general.id}/messages")
    assert [call.json["allowed_mentions"] for call in reposts] == [{"parse": []}] * 2


async def test_what_was_ruled_not_spam_is_not_removed_again_but_a_variant_is(scene):
    await scene.stranger.send(scene.general, SCAM)
    reply = said(await scene.press("Not spam"))
    assert "learn_from_members" in reply
    await scene.restart()
    await scene.stranger.send(scene.general, SCAM)
    await scene.stranger.send(scene.general, SCAM.replace("/claim", "/other"))
    assert scene.texts()[1:] == [SCAM]
    assert await scene.lessons() == {}


async def test_not_spam_leaves_a_timeout_that_is_not_ours(scene):
    await scene.at_once((scene.stranger, room, SCAM) for room in scene.channels(4))
    member = scene.env.backend.get_member(scene.guild.id, scene.stranger.id)
    member.timed_out_until = scene.env.backend.iso_after(86_400)
    await scene.press("Not spam")
    assert scene.timed_out(scene.stranger)


async def test_timeouts_and_bans_need_the_moderators_own_permission(flagged):
    role = flagged.guild.create_role(
        "Sweepers", permissions=discord.Permissions(manage_messages=True)
    )
    sweeper = flagged.member("sweeper", roles=[role])
    assert "Timeout Members" in said(await flagged.press("Time out", sweeper))
    assert "Ban Members" in said(await flagged.press("Ban", sweeper))


async def test_time_out_and_its_undo(flagged):
    given = await flagged.mod.select((await flagged.press("Time out")).response, ["60"])
    assert flagged.timed_out(flagged.stranger)
    assert "Timed out until" in flagged.card_text()
    await flagged.press("Undo", on=given)
    assert not flagged.timed_out(flagged.stranger)


async def test_ban_asks_first_and_has_an_undo(flagged):
    asked = await flagged.press("Ban")
    assert flagged.guild.get_ban(flagged.stranger) is None
    banned = await flagged.press("Ban 1", on=asked)
    assert flagged.guild.get_ban(flagged.stranger)
    await flagged.press("Undo", on=banned)
    assert flagged.guild.get_ban(flagged.stranger) is None


async def test_nobody_bans_above_their_own_rank(scene):
    peer = scene.member("peer", roles=[scene.mod_role])
    await scene.at_once((peer, room, SCAM) for room in scene.channels(5))
    assert "above theirs" in said(await scene.press("Ban 1", on=await scene.press("Ban")))


async def test_marking_without_learning_leaves_a_fingerprint_that_expires(scene):
    other, (room,) = scene.member("other"), scene.channels(1)
    await other.send(room, ODDITY + " tonight")
    message = await scene.stranger.send(scene.general, ODDITY)
    marked = await scene.mod.context_menu(scene.general, "Mark unwanted", message)
    assert "learn_from_members" in said(marked)
    assert (scene.texts(), await scene.lessons()) == ([], {})
    await scene.press("Remove recent copies (1)", on=marked)
    assert scene.texts(room) == []

    await scene.restart()
    await scene.regular("ada").send(scene.general, "hey, " + ODDITY)
    assert scene.texts() == []
    assert scene.mod.mention in said(await scene.press("Why?"))
    await scene.pass_time(days=31)
    await scene.chores()
    await scene.regular("bo").send(scene.general, ODDITY)
    assert scene.texts() == [ODDITY]


@pytest.mark.parametrize("top", ["", LEARNING])
async def test_marking_an_everyday_phrase_does_not_condemn_it(scene, top):
    await scene.configure(top=top)
    message = await scene.stranger.send(scene.general, THANKS)
    await scene.mod.context_menu(scene.general, "Mark unwanted", message)
    await scene.pass_time(days=1)
    await scene.regular("ada").send(scene.general, THANKS)
    assert (scene.texts(), len(scene.cards()), await scene.lessons()) == ([THANKS], 1, {})


async def test_a_lesson_that_was_held_back_can_be_taught_anyway(scene):
    await scene.configure(top=LEARNING)
    message = await scene.stranger.send(scene.general, THANKS)
    marked = await scene.mod.context_menu(scene.general, "Mark unwanted", message)
    assert "everyday phrase" in said(marked)
    await scene.press("Teach anyway", on=marked)
    assert await scene.lessons() == {THANKS: "spam"}
    await scene.regular("ada").send(scene.general, THANKS)
    assert (scene.texts(), len(scene.cards())) == ([THANKS], 1)


async def test_mark_normal_closes_the_open_case_and_why_names_the_lesson(flagged):
    message = flagged.general.last_message
    await flagged.mod.context_menu(flagged.general, "Mark normal", message)
    assert await flagged.lessons() == {ADVERT: "normal"}
    assert len(flagged.cards()) == 1
    assert "Ruled not spam" in flagged.card_text()
    why = said(await flagged.mod.context_menu(flagged.general, "Why?", message))
    assert f"**normal**, from {flagged.mod.mention}" in why
    assert "%" in why


async def test_a_confirmed_case_ends_a_regulars_benefit_of_the_doubt(scene):
    regular = scene.regular("ada")
    hello = await regular.send(scene.general, "hello")

    async def margins():
        why = said(await scene.mod.context_menu(scene.general, "Why?", hello))
        return float(why.partition("flags at ")[2].partition(",")[0])

    trusted = await margins()
    await scene.mod.context_menu(
        scene.general, "Mark unwanted", await regular.send(scene.general, ODDITY)
    )
    assert await margins() < trusted


async def test_a_report_makes_a_card_and_no_lesson_and_is_rate_limited(scene):
    await scene.configure(top=LEARNING)
    reporter, message = scene.member("reporter"), await scene.stranger.send(scene.general, ODDITY)
    replies = [
        said(await reporter.context_menu(scene.general, "Report to moderators", message))
        for _ in range(6)
    ]
    assert ["Thank you" in reply for reply in replies] == [True] * 5 + [False]
    assert (scene.texts(), len(scene.cards()), await scene.lessons()) == ([ODDITY], 1, {})
    assert f"Reported by {reporter.mention}" in scene.card_text()


async def test_the_queue_puts_the_least_certain_first_and_moves_on(scene):
    await scene.configure(FLAG_ONLY)
    await scene.stranger.send(scene.general, SCAM)
    await scene.member("other").send(scene.general, ADVERT)
    closest = min([await scene.case(1), await scene.case(2)], key=lambda file: file.case.margin)
    page = await scene.mod.slash(scene.log, "dechaff review")
    assert f"Case {closest.case.id}" in said(page)
    page = await scene.press("Skip", on=page)
    assert "2 of 2" in said(page)
    page = await scene.press("Previous", on=page)
    assert "1 of 2" in said(page)
    page = await scene.press("Next case", on=await scene.press("Confirm", on=page))
    assert "1 of 1" in said(page)


async def test_thirty_triggers_make_one_notice_whose_appeal_reaches_the_moderators(scene):
    await scene.configure('mode = "enforce"\nnotice = "channel"\nburst_timeout_minutes = 0')
    members = [scene.member(f"member{number}") for number in range(30)]
    await scene.at_once((member, scene.general, SCAM) for member in members)
    (notice,) = scene.general.history()
    assert "No message of yours" in said(await scene.stranger.click(notice, label="Appeal"))
    shown = await members[7].click(notice, label="Appeal")
    assert "nitro" in said(shown)
    form = await scene.press("Ask the moderators to look again", members[7], shown)
    await members[7].submit_modal(form, {"reason": "I was quoting it @everyone"})
    assert "Appealed" in scene.card_text()
    assert "I was quoting it @\u200beveryone" in scene.card_text()
    assert "already been appealed" in said(await members[7].click(notice, label="Appeal"))


async def test_a_direct_notice_falls_back_to_the_channel(scene):
    await scene.configure('mode = "enforce"\nnotice = "dm"')
    await scene.stranger.send(scene.general, SCAM)
    direct = scene.stranger.user.dm_channel.last_message
    assert "nitro" in direct.content
    assert "nitro" in said(await scene.stranger.user.click(direct, label="Appeal"))
    assert scene.texts() == []
    scene.env.inject_error("POST", "/users/@me/channels", status=403, code=50007)
    await scene.member("shy").send(scene.general, SCAM + "/2")
    assert "appeal" in scene.texts()[0]
