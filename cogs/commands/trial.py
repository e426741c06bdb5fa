"""/dechaff test: what would happen to a text, and why."""

from discord import app_commands

from dechaff.cogs.caller import Caller, Need, attended
from dechaff.cogs.why import explanation
from dechaff.core.post import Post


@app_commands.command(description="See what I would do if a stranger posted this here, and why")
@app_commands.describe(text="The message to try")
@attended(Need.MODERATOR)
async def test(caller: Caller, text: str) -> None:
    post = Post(text, channel_id=caller.interaction.channel_id or 0)
    await caller.reply(embed=await explanation(caller, post))
