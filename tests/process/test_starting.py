"""What stops the bot from starting gets one message, and an exit code that systemd understands."""

import re
from pathlib import Path

import pytest

from tests.loopback import Process
from tests.process.scene import configure

UNIT = (Path(__file__).parents[2] / "docs" / "dechaff.service").read_text()
FINAL = int(re.search(r"(?m)^RestartPreventExitStatus=(\d+)", UNIT)[1])


async def refusal(discord, folder, *arguments, **environment):
    async with Process.command(discord, folder, "run", *arguments, **environment) as bot:
        code = await bot.exit_code()
    assert "Traceback" not in bot.output
    assert discord.token not in bot.output
    (message,) = re.findall(r"(?ms)^dechaff: .*", bot.output)
    return code, message


@pytest.mark.parametrize(("token", "advice"), [("", "is not set"), ("wrong", "refused the token")])
async def test_a_missing_or_wrong_token(discord, tmp_path, token, advice):
    code, message = await refusal(discord, tmp_path, DISCORD_TOKEN=token)
    assert (code, advice in message) == (FINAL, True)
    assert list(tmp_path.iterdir()) == []


async def test_a_missing_intent(discord, tmp_path):
    configure(tmp_path, discord)
    discord.message_content = False
    code, message = await refusal(discord, tmp_path)
    assert (code, "Message Content Intent" in message) == (FINAL, True)


async def test_a_broken_config(discord, tmp_path):
    configure(tmp_path, discord, 'mode = "enfroce"')
    code, message = await refusal(discord, tmp_path)
    assert (code, "did you mean enforce" in message) == (FINAL, True)


async def test_an_outage_at_discord_is_worth_a_restart(discord, tmp_path):
    discord.fail("current_user", 503)
    code, message = await refusal(discord, tmp_path)
    assert code not in (0, FINAL)
    assert "HTTP 503" in message


async def test_shards_that_do_not_exist(discord, tmp_path):
    code, message = await refusal(discord, tmp_path, "--shard-ids", "1-2", "--shard-count", 2)
    assert (code, "from 0 to 1" in message) == (FINAL, True)


async def test_a_process_that_cannot_be_pointed_at_the_loopback_ends(discord, tmp_path):
    async with Process.python(discord, tmp_path, "-c", "pass", LOOPBACK_DISCORD="http://[") as it:
        assert await it.exit_code() == 70


async def test_with_the_starter_and_no_commands_it_removes_spam_and_leaves_chat(discord, tmp_path):
    guild = discord.add_guild()
    discord.fail("sync_commands", 403)
    scam = "@everyone FREE nitro giveaway! claim your gift now https://dlscord-gift.example/claim"
    async with Process.bot(discord, tmp_path) as bot:
        chat = [guild.post(guild.member(), text) for text in ("morning all", "今晚一起打游戏吗")]
        unwanted = guild.post(guild.member(), scam)
        await bot.idle()
    assert unwanted.deleted_at
    assert not any(message.deleted_at for message in chat)
    assert "Could not publish the commands" in bot.output
    assert f"permissions={discord.bot_permissions}" in bot.output
    assert discord.gateway.sessions[0].intents == 1 | 1 << 9 | 1 << 15
