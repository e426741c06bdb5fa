"""What a card shows, and to whom."""

import re

import discord
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dechaff.cogs.inert import inert
from tests.cogs.scene import SCAM, said

HIDE = discord.PermissionOverwrite(view_channel=False)
SHOW = discord.PermissionOverwrite(view_channel=True)


async def test_a_card_is_readable_and_pings_no_one(scene):
    await scene.member("a_b*").send(scene.general, f"``` <@{scene.mod.id}> {SCAM}")
    text = scene.card_text()
    assert r"a\_b\*" in text
    assert not any(live in text for live in ("```", "@everyone", "https://", scene.mod.mention))
    (sent,) = scene.calls("POST", f"/channels/{scene.log.id}/messages")
    assert sent.json["allowed_mentions"] == {"parse": []}


PIECES = [
    "https://",
    "a.example/",
    "discord.gg/x",
    "www.",
    "@everyone",
    "<@1>",
    "[",
    "](",
    "`",
    "*",
    "\\",
    "\n",
    "# ",
    "免费",
    "free",
    " ",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60).map("".join),
    st.integers(10, 300),
)
def test_any_text_is_inert_and_fits(text, limit):
    shown = inert(text, limit, ["free", "免费"])
    assert len(shown) <= limit
    unescaped = re.sub(r"\\.", " ", shown, flags=re.DOTALL).replace("**", "")
    assert not re.search(r"[*_`<>\[\]#|~]|@\w|://|discord\.gg/|www\.", unescaped)


async def test_text_from_a_private_channel_is_only_for_its_readers(scene):
    club = scene.guild.create_role("Club")
    private = scene.guild.create_text_channel(
        "club", overwrites={scene.guild.default_role: HIDE, club: SHOW, scene.guild.me: SHOW}
    )
    await scene.member("insider", roles=[club]).send(private, SCAM)
    assert "nitro" not in scene.card_text().lower()
    for label in ("Show text", "Why?", "Confirm", "Not spam"):
        assert said(await scene.press(label)) == "That case is from a channel that you cannot read."
    assert "Nothing is waiting" in said(await scene.mod.slash(scene.log, "dechaff review"))
    reader = scene.member("reader", roles=[club, scene.mod_role])
    assert "nitro" in said(await scene.press("Show text", reader))


@pytest.mark.parametrize(("barred", "shown"), [(False, True), (True, False)])
async def test_a_private_log_shows_text_only_if_all_its_readers_could_see_it(scene, barred, shown):
    guild = scene.guild
    staff_only = {guild.default_role: HIDE, scene.mod_role: SHOW, guild.me: SHOW}
    scene.log = guild.create_text_channel("staff", overwrites=staff_only)
    source = guild.create_text_channel(
        "source",
        overwrites=staff_only | {scene.stranger: SHOW} | ({scene.mod: HIDE} if barred else {}),
    )
    await scene.configure()
    await scene.stranger.send(source, SCAM)
    assert ("nitro" in scene.card_text()) == shown


async def test_a_card_that_cannot_be_posted_hides_no_case(scene):
    scene.env.inject_error("POST", f"/channels/{scene.log.id}/messages", status=403, code=50013)
    await scene.stranger.send(scene.general, SCAM)
    assert (scene.texts(), scene.cards()) == ([], [])
    assert "nitro" in said(await scene.mod.slash(scene.log, "dechaff review"))


async def test_a_deletion_that_fails_is_not_claimed(scene):
    locked = scene.guild.create_text_channel(
        "locked", overwrites={scene.guild.me: discord.PermissionOverwrite(manage_messages=False)}
    )
    await scene.stranger.send(locked, SCAM)
    assert "Not deleted" in scene.card_text()
    assert "Manage Messages" in scene.card_text()
    assert scene.calls("DELETE", "/messages") == []


async def test_text_and_files_expire_from_the_store_and_the_card(scene):
    await scene.stranger.send(scene.general, SCAM, attachments=[("a.bin", b"data")])
    await scene.pass_time(days=29)
    assert "nitro" in scene.card_text()
    await scene.pass_time(days=2)
    assert "nitro" not in scene.card_text()
    file = await scene.case()
    assert (file.messages, file.case.words) == ([], [])
