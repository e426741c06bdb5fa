"""A fault of our own in screening one message."""

from tests.loopback import Process
from tests.process.scene import configure, spam

FAULTY = """
from dechaff.cli import main
from dechaff.core import detector
read = detector.read
detector.read = lambda text, *rules: 1 / 0 if "unlucky" in text else read(text, *rules)
main()
"""


async def test_it_is_logged_without_the_text_and_the_connection_stays(discord, tmp_path):
    guild = discord.add_guild()
    configure(tmp_path, discord)
    async with Process.python(discord, tmp_path, "-c", FAULTY, "run") as bot:
        await bot.says("Ready as")
        guild.post(guild.member(), spam())
        await bot.until(lambda: guild.cards)
        guild.post(guild.member(), "an unlucky message")
        advert = guild.post(guild.member(), spam())
        await bot.until(lambda: advert.deleted_at)
        await bot.says("ZeroDivisionError")
    assert len(discord.calls_to("connect")) == 1
    assert "an unlucky message" not in bot.output
