"""The discord.py extension: `await bot.load_extension("dechaff.cogs")`."""

import os
from pathlib import Path

from dechaff.cogs import appeals, commands, rulings, sanctions  # noqa: F401 - for their buttons
from dechaff.cogs.buttons import Buttons
from dechaff.cogs.chores import Chores
from dechaff.cogs.desk import Bot, Desk
from dechaff.cogs.watch import Watch


async def setup(bot: Bot) -> None:
    path = os.environ.get("DECHAFF_CONFIG")
    await install(bot, Path(path) if path else None)


async def install(bot: Bot, config_path: Path | None, database: str | None = None) -> Desk:
    """Add the cogs and commands. Syncing the command tree is left to the bot's owner.

    `database` is used in place of the config's.
    """
    desk = await Desk.open(bot, config_path, database)
    try:
        # discord.py unloads cogs in this order, so those that bring in work stop before the desk.
        for cog in (Watch(desk), Buttons(), Chores(desk), desk):
            await bot.add_cog(cog)
    except BaseException:
        await desk.cog_unload()  # discord.py unloads only the cogs that it has taken
        raise
    commands.register(bot.tree)
    return desk
