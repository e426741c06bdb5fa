"""/dechaff allow: one category in one channel, such as adverts in #jobs."""

import discord
from discord import app_commands

from dechaff.cogs import tuning
from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.setting_options import unwanted_categories
from dechaff.cogs.suggestions import chosen_category
from dechaff.config import setting_key


@app_commands.command(description="Allow a category in one channel, such as adverts in #jobs")
@app_commands.describe(category="What to allow", channel="Where to allow it")
@app_commands.autocomplete(category=unwanted_categories)
@attended(Need.MODERATOR)
async def allow(caller: Caller, category: str, channel: discord.abc.GuildChannel) -> None:
    key = setting_key(f"categories.{chosen_category(caller, category)}.strongest_action")
    await tuning.propose(caller, channel.id, key, "allow")
