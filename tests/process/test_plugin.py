"""The extension inside a host bot that has its own bot.py and cogs/."""

from tests.loopback import Process
from tests.loopback.interactions import press
from tests.process.scene import configure, spam

HOST = """
import os
import discord
from discord.ext import commands

class Host(commands.Bot):
    async def setup_hook(self):
        await self.load_extension("cogs.admin")
        await self.load_extension("dechaff.cogs")

    async def on_ready(self):
        print("Host ready", flush=True)

intents = discord.Intents.default()
intents.message_content = True
Host("!", intents=intents).run(os.environ["DISCORD_TOKEN"])
"""
ADMIN = """
from discord.ext import commands

@commands.command()
async def manage(context, verb):
    bot = context.bot
    await getattr(bot, f"{verb}_extension")("dechaff.cogs")
    print(f"Did {verb}: {bool(bot.cogs)} {bool(bot.tree.get_commands())}", flush=True)

@commands.command()
async def quit(context):
    await context.bot.close()

async def setup(bot):
    bot.add_command(manage)
    bot.add_command(quit)
"""


async def test_it_loads_reloads_and_unloads(discord, tmp_path):
    guild = discord.add_guild()
    configure(tmp_path, discord)
    (tmp_path / "cogs").mkdir()
    (tmp_path / "cogs" / "admin.py").write_text(ADMIN)
    (tmp_path / "bot.py").write_text(HOST)
    async with Process.python(discord, tmp_path, "bot.py", DECHAFF_CONFIG="config.toml") as host:
        await host.says("Host ready")
        loaded = guild.post(guild.member(), spam())
        await host.until(lambda: guild.cards)

        guild.post(guild.owner, "!manage reload")
        await host.says("Did reload: True True")
        reloaded = guild.post(guild.member(), spam())
        ruling = press(guild.cards[0], "Confirm")
        await host.until(lambda: reloaded.deleted_at and ruling.replies)

        guild.post(guild.owner, "!manage unload")
        await host.says("Did unload: False False")
        unloaded = guild.post(guild.member(), spam())
        await discord.gateway.caught_up()
        guild.post(guild.owner, "!quit")
        assert await host.exit_code() == 0
    assert [message.deletions for message in (loaded, reloaded, unloaded)] == [1, 1, 0]
    assert len(ruling.replies) == 1
    assert "Traceback" not in host.output
