"""A Discord on 127.0.0.1, and real processes that talk to it.

async with Discord() as discord:
    guild = discord.add_guild()
    async with Process.bot(discord, folder) as bot:
        message = guild.post(guild.member(), "free nitro")
        await bot.until(lambda: message.deleted_at)
"""

from tests.loopback.process import Process, write_config
from tests.loopback.service import Discord

__all__ = ["Discord", "Process", "write_config"]
