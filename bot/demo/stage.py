"""A simulated server with the real cogs in it. Each step shows what the bot then did."""

from collections.abc import Awaitable
from pathlib import Path

import discord
import simcord
from discord.ext import commands

from dechaff import cogs
from dechaff.cogs.desk import Desk
from dechaff.core.errors import DechaffError
from dechaff.core.settings import DAY
from dechaff.demo.screen import Screen, controls

_YEAR = 365 * DAY
_BETWEEN_POSTS = 10  # simulated seconds, so that nobody types at a flood's pace
_PATIENCE_SECONDS = 120


class _Bot(commands.Bot):
    def __init__(self, config_path: Path | None, database: Path) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
        super().__init__(commands.when_mentioned, intents=intents)
        self._files = config_path, str(database)

    async def setup_hook(self) -> None:
        await cogs.install(self, *self._files)
        await self.tree.sync()


class Stage:
    def __init__(self, screen: Screen, config_path: Path | None, database: Path) -> None:
        self.screen = screen
        self._bot = _Bot(config_path, database)
        self._env = simcord.Env(self._bot, settle_timeout=_PATIENCE_SECONDS)
        self._seen: dict[int, object] = {}
        self._pressable: list[discord.Message] = []  # the latest last

    async def open(self) -> None:
        await self._env.start()
        self._guild = guild = self._env.create_guild("Demo")
        may = discord.Permissions(administrator=True)
        role = guild.create_role("Moderators", permissions=may)
        self.general = guild.create_text_channel("general")
        self.log = guild.create_text_channel("mod-log")
        self.screen.names |= {self.general.id: "general", self.log.id: "mod-log"}
        self._moderator = self.newcomer("moderator", role)
        await self._env.settle()
        self._seen = {message.id: _look(message) for message in self.general.history()}

    async def close(self) -> None:
        for name in list(self._bot.cogs):
            await self._bot.remove_cog(name)
        await self._env.shutdown()

    async def set_up(self) -> str:
        """Enforce, unless the config chooses a mode. Return the mode in force."""
        servers = Desk.of(self._bot).servers
        mode = servers.config.defaults.given.get("mode", "enforce")
        await self._moderator.slash(self.general, "dechaff setup", log_channel=self.log, mode=mode)
        return (await servers.get(self._guild.id)).rules().settings.mode

    def newcomer(self, name: str, *roles: simcord.RoleHandle) -> simcord.MemberActor:
        member = self._guild.add_member(self._env.create_user(name), roles=roles)
        self.screen.names[member.id] = name
        return member

    def regular(self, name: str) -> simcord.MemberActor:
        self._env.backend.clock.advance(-_YEAR)
        try:
            return self.newcomer(name)
        finally:
            self._env.backend.clock.advance(_YEAR)

    async def post(self, author: simcord.MemberActor, text: str, *, brief: bool = False) -> None:
        """A `brief` card is its headline and reasons alone."""
        await self._env.advance_time(_BETWEEN_POSTS)
        message = await author.send(self.general, text)
        news = self._news()
        if all(other.id != message.id for other in self.general.history()):
            fate = "deleted"
        else:
            fate = "flagged" if any(other.embeds for other in news) else "allowed"
        self.screen.post(author.id, text, fate)
        self._show(news, brief=brief)

    async def command(self, name: str, **options: str) -> None:
        typed = " ".join(f"{option}: {value}" for option, value in options.items())
        self.screen.deed(f"/dechaff {name} {typed}")
        await self._answer(self._moderator.slash(self.general, f"dechaff {name}", **options))

    async def press(self, wanted: str) -> None:
        """Press the first button or option whose label begins so, on the latest message."""
        for message in reversed(self._pressable):
            for label, custom_id, value in controls(message):
                if label.lower().startswith(wanted.lower()):
                    self.screen.deed(f"presses [{label}]")
                    return await self._answer(
                        self._moderator.select(message, [value], custom_id=custom_id)
                        if value
                        else self._moderator.click(message, custom_id=custom_id)
                    )
        raise DechaffError("Neither the last card nor the last reply has that button.")

    async def _answer(self, asked: Awaitable[simcord.InteractionResult]) -> None:
        result = await asked
        self._pressable = [shown for shown in self._pressable if shown.channel.id == self.log.id]
        for reply in filter(None, (result.response, *result.followups)):
            self.screen.reply(reply.message)
            self._pressable.append(reply.message)
        self._show(self._news(), brief=True)

    def _news(self) -> list[discord.Message]:
        """Return what the bot has posted or edited since the last look."""
        posted = [it for channel in (self.general, self.log) for it in channel.history()]
        own = [it for it in posted if it.author.bot and not it.flags.ephemeral]
        news = [message for message in own if self._seen.get(message.id) != _look(message)]
        self._seen = {message.id: _look(message) for message in own}
        return news

    def _show(self, news: list[discord.Message], *, brief: bool) -> None:
        for message in news:
            self.screen.message(message, brief=brief)
            if message.channel.id == self.log.id and message.embeds:
                replies = [shown for shown in self._pressable if shown.flags.ephemeral]
                self._pressable = [message, *replies] if brief else [*replies, message]


def _look(message: discord.Message) -> object:
    return message.content, [embed.to_dict() for embed in message.embeds]
