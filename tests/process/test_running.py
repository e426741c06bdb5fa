"""One `dechaff run`, with a server for each test, through all that Discord and a disk can do."""

import json
import resource
import signal
import sqlite3
from contextlib import closing, contextmanager
from typing import NamedTuple

import pytest
import pytest_asyncio

from tests.loopback import Discord, Process
from tests.loopback.interactions import press, slash
from tests.loopback.world import MANAGE_MESSAGES, snowflake
from tests.media.drawings import photo, saved
from tests.process.scene import (
    ENFORCE,
    assert_handled_once,
    configure,
    hijack,
    is_finished,
    query,
    spam,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")


class Running(NamedTuple):
    bot: Process
    folder: object
    unused_guilds: list


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("running")
    async with Discord() as discord:
        guilds = [discord.add_guild(channels=10) for _ in range(20)]
        configure(folder, discord)
        async with Process.bot(discord, folder) as bot:
            yield Running(bot, folder, guilds)
            with discord.holding("connect"):  # Ctrl-C must work in mid-reconnection too
                connections = len(discord.calls_to("connect"))
                discord.gateway.drop()
                await bot.until(lambda: len(discord.calls_to("connect")) > connections)
                assert await bot.stop(signal.SIGINT) == 0
    for private in (discord.token, "secret-", "blocked.example", "my new shop", 'File "'):
        assert private not in bot.output


@pytest.fixture
def bot(running):
    return running.bot


@pytest.fixture
def folder(running):
    return running.folder


@pytest.fixture
def guild(running):
    return running.unused_guilds.pop()


async def test_status_metrics_and_health(bot, guild):
    before = await bot.metrics()
    guild.post(guild.member(), "hello")
    guild.post(guild.member(), spam())
    asked = slash(guild, "dechaff status")
    await bot.until(lambda: asked.replies)
    await bot.idle()
    grown = {name: value - before[name] for name, value in (await bot.metrics()).items()}
    assert "enforce" in asked.text.lower()
    assert "dechaff" in [command["name"] for command in bot.discord.commands]
    assert (grown["dechaff_screened_total"], grown["dechaff_actions_total:removed"]) == (2, 1)
    assert (await bot.get("/health"))[0] == 200


async def test_a_message_is_judged_by_the_roles_that_arrived_just_before_it(bot, guild):
    helper, role = guild.member(), snowflake()
    helper.roles.append(role)
    first = guild.post(guild.member(), spam())
    await bot.until(lambda: first.deleted_at)
    made = {"id": str(role), "name": "staff", "permissions": str(MANAGE_MESSAGES), "position": 0}
    spared, last = guild.write(helper, spam()), guild.write(guild.member(), spam())
    session = bot.discord.gateway.session_of(guild.id)
    events = [("GUILD_ROLE_CREATE", {"guild_id": str(guild.id), "role": made})]
    events += [("MESSAGE_CREATE", message.json()) for message in (spared, last)]
    session.write(b"".join(session.record(*event) for event in events))
    await bot.until(lambda: last.deleted_at)
    await bot.idle()
    assert not spared.deleted_at


async def test_a_member_in_ten_channels(bot, guild):
    regular, messages = hijack(guild, channels=10)
    await bot.idle()
    assert_handled_once(guild, regular, messages)


async def test_accounts_with_an_advert_each_get_one_strike_and_one_timeout_each(bot, guild, folder):
    accounts = [hijack(guild)[0] for _ in range(4)]
    await bot.idle()
    for account in accounts:
        strikes = query(folder, "SELECT 1 FROM dechaff_penalties WHERE user_id = ?", account.id)
        assert (len(strikes), len(account.timeouts)) == (1, 1)


async def test_text_that_no_database_likes(bot, guild):
    texts = ("nul \0", "half an emoji \ud83d", "x" * 3900)
    messages = [guild.post(guild.member(), f"{text} {spam()}") for text in texts]
    await bot.idle()
    assert all(message.deleted_at for message in messages)
    assert guild.cards


async def test_a_removed_picture_comes_back_and_can_go_and_come_again(bot, guild):
    picture = bot.discord.upload("image.png", saved(photo(1)))
    guild.post(guild.member(), spam(), attachments=[picture])
    await bot.idle()
    for returns in (1, 2):
        ruling = press(guild.cards[0], "Not spam")
        await bot.until(lambda ruling=ruling: ruling.replies)
        await bot.idle()
        reposts = [sent for sent in guild.sent if sent.channel_id != guild.log]
        assert len(reposts) == returns
        assert reposts[-1].fields["attachments"][0]["size"] == picture["size"]
        press(ruling.replies[-1], "Undo")
        await bot.until(lambda reposts=reposts: reposts[-1].deleted_at)
        await bot.idle()


async def test_retried_calls_act_once(bot, guild):
    for route in ("delete_message", "edit_member", "send_message"):
        bot.discord.fail(route, 429)
    bot.discord.fail("send_message", 502, done=True)
    regular, messages = hijack(guild)
    await bot.idle()
    assert_handled_once(guild, regular, messages)


async def test_what_discord_py_does_not_retry_is_taken_up_later(bot, guild, folder):
    bot.discord.fail("delete_message", 503)
    bot.discord.fail("edit_member", 503, done=True)
    bot.discord.fail("send_message", 503, done=True)
    regular, messages = hijack(guild)
    await bot.until(lambda: all(one.deleted_at for one in messages) and is_finished(folder))
    await bot.idle()
    assert_handled_once(guild, regular, messages)


async def test_overturning_a_raid_stops_the_timeouts_that_still_wait(bot, guild, folder):
    with bot.discord.holding("edit_member"):
        accounts = [hijack(guild, link="https://blocked.example")[0] for _ in range(6)]
        await bot.until(lambda: guild.cards and "Deleted 30 of 30" in guild.cards[0].text)
        press(guild.cards[0], "Not spam")
        await bot.until(lambda: "Not spam" in guild.cards[0].text)
    await bot.idle()
    given = [account.timeouts for account in accounts if account.timeouts]
    assert [timeouts[1:] for timeouts in given] == [[None]]


async def test_replayed_events_act_once_and_missed_ones_are_caught(bot, guild):
    gateway, talker = bot.discord.gateway, guild.member()
    regular, messages = hijack(guild)
    chat = [guild.post(talker, "my holiday https://photos.example/1") for _ in range(3)]
    await bot.idle()
    for resumed in (gateway.resumed + 1, gateway.resumed + 2):
        gateway.drop(replay=100)
        await bot.until(lambda resumed=resumed: gateway.resumed == resumed)
        await bot.idle()
    assert_handled_once(guild, regular, messages)
    assert not any(message.deleted_at for message in chat)
    gateway.drop()
    missed = guild.post(guild.member(), spam())
    await bot.until(lambda: missed.deleted_at)


async def test_the_config_reloads_and_a_broken_one_changes_nothing(bot, guild, folder):
    reloads = bot.output.count("Reloaded the config")
    configure(folder, bot.discord, 'mode = "wacth"')
    await bot.says("did you mean watch")
    assert json.loads((await bot.get("/health"))[1])["config"] is False
    first = guild.post(guild.member(), spam())
    await bot.until(lambda: first.deleted_at)
    configure(folder, bot.discord, ENFORCE.replace('["', '["newly.example", "'))
    await bot.says("Reloaded the config", reloads + 1)
    second = guild.post(guild.member(), "https://newly.example")
    await bot.until(lambda: second.deleted_at)
    assert bot.output.count("did you mean watch") == 1


async def test_an_import_reaches_the_running_bot(bot, guild, folder):
    (folder / "lessons.txt").write_text("cheap gold for sale")
    teach = ("teach", "--guild", guild.id, "--label", "spam", "lessons.txt")
    async with Process.command(bot.discord, folder, *teach) as command:
        assert await command.exit_code() == 0

    async def is_in_memory():
        asked = slash(guild, "dechaff status")
        await bot.until(lambda: asked.replies)
        return "Lessons: **1**" in asked.text

    await bot.until(is_in_memory)


@contextmanager
def locked(bot, folder):
    with closing(sqlite3.connect(folder / "dechaff.db", timeout=30)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full(bot, folder):
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux")
    soft, hard = resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (0, hard))
    yield
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (soft, hard))


@contextmanager
def away(bot, folder):
    (folder / "dechaff.db").rename(folder / "elsewhere")
    yield
    (folder / "elsewhere").rename(folder / "dechaff.db")


@pytest.mark.parametrize("trouble", [locked, full, away])
async def test_nothing_is_deleted_until_it_can_be_recorded(bot, guild, folder, trouble):
    await bot.idle()
    outages = bot.output.count("Nothing is deleted")
    with trouble(bot, folder):
        regular, messages = hijack(guild)
        await bot.until(lambda: guild.sent)
        assert (await bot.get("/health"))[0] == 503
        assert not any(message.deletions for message in messages)
        assert not regular.timeouts
    await bot.says("The database works again", outages + 1)
    await bot.idle()
    assert_handled_once(guild, regular, messages)
    assert sum("unavailable" in sent.content for sent in guild.sent) == 1
    assert bot.output.count("Nothing is deleted") == outages + 1
    stored = query(folder, "SELECT id FROM dechaff_messages WHERE author_id = ?", regular.id)
    assert len(stored) == len(messages)


async def test_the_doctor_runs_beside_the_bot(bot, folder):
    async with Discord() as other:  # the loopback serves one session a shard
        other.guilds = bot.discord.guilds
        async with Process.command(other, folder, "doctor") as doctor:
            assert await doctor.exit_code() == 0, doctor.output
    assert "enforce mode" in doctor.output
