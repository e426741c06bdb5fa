"""Stopped politely or killed at the worst moment, the bot does everything once."""

from contextlib import asynccontextmanager

from tests.loopback import Process
from tests.loopback.interactions import press, slash
from tests.process.scene import assert_handled_once, configure, hijack, is_finished, query


async def test_sigterm_finishes_the_work_in_hand(discord, tmp_path):
    guild = discord.add_guild(channels=5)
    configure(tmp_path, discord)
    async with Process.bot(discord, tmp_path) as bot:
        discord.fail("delete_message", 502)  # so that there is still work when the signal comes
        regular, messages = hijack(guild)
        lesson = slash(guild, "dechaff teach", text="cheap gold for sale", category="spam")
        await discord.gateway.caught_up()
        assert await bot.stop() == 0
    assert_handled_once(guild, regular, messages)
    assert "Learned" in lesson.text
    assert is_finished(tmp_path)
    assert 'File "' not in bot.output


@asynccontextmanager
async def killed_at(route, discord, folder):
    """The bot dies when Discord has done what it asked, and before it hears so."""
    async with Process.command(discord, folder, "run") as bot:
        discord.on_call = lambda call: call.route == route and bot.kill()
        yield bot
        assert await bot.exit_code() == -9
    discord.on_call = None


async def test_a_kill_between_doing_and_recording_loses_and_repeats_nothing(discord, tmp_path):
    guild = discord.add_guild(channels=5)
    configure(tmp_path, discord)
    async with killed_at("edit_member", discord, tmp_path) as bot:
        await bot.says("Ready as")
        regular, messages = hijack(guild)
    stored = {id for (id,) in query(tmp_path, "SELECT id FROM dechaff_messages")}
    assert {message.id for message in messages if message.deleted_at} <= stored
    if not guild.cards:
        async with killed_at("send_message", discord, tmp_path):
            pass
    async with Process.bot(discord, tmp_path) as bot:
        await bot.until(lambda: is_finished(tmp_path))
        assert all(message.deleted_at for message in messages if message.id in stored)
        assert (len(guild.cards), len(regular.timeouts)) == (1, 1)
        assert "Timed out" in guild.cards[0].text
        discord.on_call = lambda call: call.route == "send_message" and bot.kill()
        press(guild.cards[0], "Not spam")
        await bot.exit_code()
    discord.on_call = None
    async with Process.bot(discord, tmp_path) as bot:
        await bot.until(lambda: is_finished(tmp_path))
    assert len([sent for sent in guild.sent if sent.channel_id != guild.log]) == len(stored)
    assert regular.timeouts[1:] == [None]
