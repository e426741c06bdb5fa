"""Appeals, and one member among the many of a raid."""

import pytest

from tests.cogs.scene import ADVERT, FLAG_ONLY, LEARNING, SCAM, said
from tests.cogs.teaching import fingerprints, run

NOTICES = '\nnotice = "dm"\nburst_timeout_minutes = 0'


async def appeal(member, reason="I was quoting it"):
    user = member.user
    shown = await user.click(user.dm_channel.last_message, label="Appeal")
    form = await user.click(shown.response, label="Ask the moderators to look again")
    return await user.submit_modal(form, {"reason": reason})


@pytest.fixture
async def confirmed(scene):
    await scene.configure(FLAG_ONLY + NOTICES, LEARNING)
    await scene.stranger.send(scene.general, ADVERT)
    await scene.press("Confirm")
    await appeal(scene.stranger)
    return scene


async def test_an_appeal_against_a_ruling_joins_the_queue_and_changes_nothing_yet(confirmed):
    assert f"Removed by {confirmed.mod.mention} before the appeal" in confirmed.card_text()
    assert "Appealed" in said(await run(confirmed, "review"))
    assert (confirmed.texts(), await confirmed.lessons()) == ([], {ADVERT: "spam"})


async def test_an_appeal_is_granted_with_one_button(confirmed):
    await confirmed.press("Not spam")
    assert confirmed.texts()[0].endswith(ADVERT)
    assert await confirmed.lessons() == {ADVERT: "normal"}
    await confirmed.press("Undo")
    assert (confirmed.texts(), await confirmed.lessons()) == ([], {})
    assert await fingerprints(confirmed) == []


async def test_an_appeal_that_is_refused_is_over(confirmed):
    await confirmed.press("Confirm")
    assert confirmed.cards()[-1].embeds[0].title == "Confirmed · spam"
    assert (confirmed.texts(), await confirmed.lessons()) == ([], {ADVERT: "spam"})
    user = confirmed.stranger.user
    assert "stays removed" in said(await user.click(user.dm_channel.last_message, label="Appeal"))


async def raid(scene, settings=""):
    await scene.configure('mode = "enforce"' + settings)
    members = [scene.member(f"member{number}") for number in range(4)]
    await scene.at_once((member, scene.general, f"{SCAM}/{n}") for n, member in enumerate(members))
    assert (scene.texts(), len(scene.cards())) == ([], 1)
    return members


async def test_each_author_of_a_case_can_appeal_and_is_cleared_alone(scene):
    members = await raid(scene, NOTICES)
    await appeal(members[0])
    await appeal(members[2])
    assert len(scene.cards()) == 3
    assert "Deleted 2 of 2" in scene.card_text(0)
    await scene.press("Not spam")
    (repost,) = scene.texts()
    assert repost.endswith(f"{SCAM}/2")


async def test_a_moderator_can_clear_one_member_of_a_raid_with_their_attachment(scene):
    members = await raid(scene)
    bystander = scene.member("bystander")
    await bystander.send(scene.general, f"{SCAM}/9", attachments=[("proof.bin", b"proof")])
    asked = await scene.press("Pick one member")
    assert "No message of theirs" in said(await scene.mod.select(asked.response, [scene.admin]))
    await scene.press("Not spam", on=await scene.mod.select(asked.response, [bystander]))
    assert [file.filename for file in scene.general.last_message.attachments] == ["proof.bin"]
    assert (len(scene.texts()), scene.timed_out(bystander)) == (1, False)
    assert all(map(scene.timed_out, members))
