"""Says once, on joining a server, how to begin."""

from discord.ext import commands

from dechaff.cogs.desk import Desk


class Greeting(commands.Cog, name="dechaff.greeting"):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
