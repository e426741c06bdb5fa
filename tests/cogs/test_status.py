import discord
import pytest

from dechaff.cogs import health
from dechaff.core.settings import Moderation
from dechaff.locales import translator
from dechaff.store.records import Status
from tests.cogs.panels import add_case, permit
from tests.cogs.scene import ADVERT, ODDITY, said
from tests.cogs.teaching import run, store


@pytest.fixture
async def healthy(scene):
    permit(scene, scene.log, scene.guild.default_role, view_channel=False)
    permit(scene, scene.log, bot_role(scene), view_channel=True)
    return scene


def bot_role(scene):
    return scene.guild.me.top_role


async def warnings(scene):
    return [line for line in said(await run(scene, "status")).splitlines() if "⚠" in line]


async def test_a_healthy_server_has_nothing_to_mend(healthy):
    text = said(await run(healthy, "status"))
    assert "nothing to mend" in text
    assert "**Enforcing**" in text


@pytest.mark.parametrize(
    ("permission", "remedy"),
    [
        ("view_channel", "View Channel"),
        ("manage_messages", "Manage Messages"),
        ("attach_files", "Attach Files"),
    ],
)
async def test_a_channel_is_named_with_its_remedy_until_exempt(healthy, permission, remedy):
    [room] = healthy.channels(1)
    permit(healthy, room, bot_role(healthy), **{permission: False})
    [warning] = await warnings(healthy)
    assert room.mention in warning
    assert remedy in warning
    await run(healthy, "set", healthy.admin, setting="exempt", value="true", channel=room)
    assert not await warnings(healthy)


async def test_a_staff_room_is_only_noted_but_a_members_room_is_a_fault(healthy):
    [room] = healthy.channels(1)
    permit(healthy, room, healthy.guild.default_role, view_channel=False)
    permit(healthy, room, healthy.mod_role, view_channel=True)
    assert not await warnings(healthy)
    assert room.mention in said(await run(healthy, "status"))
    permit(healthy, room, healthy.guild.create_role("Patrons"), view_channel=True)
    assert room.mention in (await warnings(healthy))[0]


async def test_the_log_channels_faults(healthy):
    fans = healthy.guild.create_role("Fans")
    permit(healthy, healthy.log, fans, view_channel=True)
    assert "Members can read the log" in (await warnings(healthy))[0]
    permit(healthy, healthy.log, bot_role(healthy), view_channel=True, embed_links=False)
    assert "cannot post cards" in (await warnings(healthy))[0]
    healthy.env.backend.delete_channel(healthy.log.id)
    assert "no longer exists" in (await warnings(healthy))[0]


async def test_role_order_and_timeouts(healthy):
    vip = healthy.guild.create_role("VIP", position=50)
    [warning] = await warnings(healthy)
    assert vip.mention in warning
    assert "drag my role" in warning
    less = discord.Permissions(bot_role(healthy).permissions.value, moderate_members=False)
    healthy.env.backend.edit_role(
        healthy.guild.id, bot_role(healthy).id, {"permissions": less.value}
    )
    assert "Timeout Members" in (await warnings(healthy))[0]


async def test_the_checks_need_only_a_guild_and_settings(scene):
    await scene.env.settle()
    guild = scene.env.bot.get_guild(scene.guild.id)
    [problem] = health.problems(guild, lambda chain: Moderation(log_channel=scene.log.id))
    assert "mod-log" in problem.text(translator("en-US"), lambda subject: subject.name)
    [problem] = health.problems(guild, lambda chain: Moderation())
    assert "no log channel" in problem.message


async def test_blank_messages_point_to_the_intent_until_text_arrives(healthy):
    (await healthy.server()).blank_streak = 5  # simcord cannot send an empty message
    assert "Message Content intent" in (await warnings(healthy))[0]
    await healthy.stranger.send(healthy.general, "hello")
    assert not await warnings(healthy)


async def test_each_value_comes_with_its_source(scene):
    area = scene.guild.create_category("Market")
    jobs = scene.guild.create_text_channel("jobs", category=area)
    await scene.configure(f'[guilds.{scene.guild.id}.channels.{area.id}]\nlevel = "relaxed"')
    await run(scene, "allow", category="spam", channel=jobs)
    result = await run(scene, "status", channel=jobs)
    text = said(result)
    assert f"fewest false alarms** · config file, for {area.mention}" in text
    assert f"(spam): **allow** · set in Discord, for {jobs.mention}" in text
    assert "remove nothing** · default" in text
    assert "spam: allowed" in text
    everything = await scene.press("All settings", on=result)
    assert "Days that a strike lasts: **30** · default" in said(everything)
    again = await scene.press("Check again", on=await scene.press("Back", on=everything))
    assert said(again) == text
    assert "Set up dechaff" in said(await scene.press("Set up", on=again))
    assert f"of their own: {area.mention}, {jobs.mention}" in said(await run(scene, "status"))


async def test_thresholds_evidence_and_load(scene):
    await scene.configure("flag_margin = 3\ndelete_margin = 40")
    await store(scene, [ADVERT, ODDITY])
    await add_case(scene, ADVERT, Status.OPEN)
    await add_case(scene, ODDITY)
    detector = (await scene.server()).detector
    level = detector.model.thresholds("balanced")
    detector.budget.floors = {"balanced:spam": (level.flag + level.delete) / 2}
    scene.desk.counts["shed"] = 7
    text = said(await run(scene, "status"))
    for expected in (
        "flag at 3, remove at 40",
        "abuse: flag at 3, never remove",
        f"Raised by {(level.delete - level.flag) / 2:.2g} for spam",
        "Open cases: **1**",
        "Lessons: **2** (spam 2)",
        "7 messages",
        "is **off** (`learn_from_members`",
    ):
        assert expected in text


async def test_thin_evidence_is_reported_until_the_model_would_act(scene):
    await scene.configure(top="[classifier]\nstarter = false")
    await store(scene, [ADVERT])
    assert "Too few lessons" in said(await run(scene, "status"))
    await store(scene, [f"{ADVERT} offer {'x' * n}" for n in range(1, 60)])
    await store(scene, [f"{ODDITY} again {'y' * n}" for n in range(1, 60)], "normal")
    await scene.env.settle()
    assert "Too few lessons" not in said(await run(scene, "status"))


async def test_replies_fit_with_500_troubled_channels_and_every_list_full(scene):
    rooms = scene.channels(498)
    for number, room in enumerate(rooms):
        lacking = ("view_channel", "manage_messages", "attach_files")[number % 3]
        permit(scene, room, bot_role(scene), **{lacking: False})
    hosts = [f"{'h' * 60}{number}.example" for number in range(300)]
    lines = [f"blocked_domains = {hosts}", f"allowed_domains = {hosts}"]
    lines += [f"trap_channels = {[room.id for room in rooms]}"]
    lines += [f"categories.{'c' * 30}{number}.flag_margin = {number}" for number in range(24)]
    lines += [f'channels.{room.id}.mode = "enforce"' for room in rooms]
    await scene.configure("\n".join(lines))
    status = await run(scene, "status")
    assert "+158" in said(status)
    assert len(status.response.embeds[0]) <= 6000
    assert "All settings" in said(await scene.press("All settings", on=status))
    assert "+490" in said(await run(scene, "setup", scene.admin, mode="watch"))
