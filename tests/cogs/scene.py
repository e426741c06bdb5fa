"""A simulated server with the real extension in it."""

import sys
from datetime import timedelta

import discord
from discord.ext import commands

from dechaff.cogs.desk import Desk
from dechaff.store import cases, lessons

SCAM = "@everyone FREE discord nitro giveaway for 3 months! claim your gift now https://dlscord-gift.example/claim"
ADVERT = "Cheap boosting and accounts for sale, best prices, fast delivery, DM me to order today https://shop.example/buy"
# Odd enough that no model has a view on it, and long enough to leave a fingerprint.
ODDITY = (
    "the purple walrus society convenes beneath seven copper lanterns every equinox in zanzibar"
)

FLAG_ONLY = 'mode = "enforce"\ndelete_margin = 1000'
DELETE_ALL = """
mode = "enforce"
flag_margin = -1000
delete_margin = -999
categories.abuse.strongest_action = "delete"
"""
LEARNING = "learn_from_members = true"
MODERATOR = discord.Permissions(manage_messages=True, moderate_members=True, ban_members=True)


class Host(commands.Bot):
    def __init__(self):
        intents = discord.Intents.default()
        intents.message_content = True
        super().__init__("!", intents=intents)

    async def setup_hook(self):
        await self.load_extension("dechaff.cogs")
        await self.tree.sync()
        board = sys.modules["dechaff.cogs.board"]  # imported anew with each load
        board.GATHER_SECONDS = board.PAUSE_SECONDS = 0.02


class Scene:
    def __init__(self, env, config_path):
        self.env = env
        self.config_path = config_path
        self.guild = env.create_guild()
        self.general = self.guild.create_text_channel("general")
        self.log = self.guild.create_text_channel("mod-log")
        self.mod_role = self.guild.create_role("Mods", permissions=MODERATOR)
        self.admin_role = self.guild.create_role(
            "Admins", permissions=discord.Permissions(manage_guild=True)
        )
        self.mod = self.member("mod", roles=[self.mod_role])
        self.admin = self.member("admin", roles=[self.admin_role])
        self.stranger = self.member("stranger")

    @property
    def desk(self):
        return Desk.of(self.env.bot)

    async def server(self):
        return await self.desk.servers.get(self.guild.id)

    def member(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    def regular(self, name, **options):
        """Someone whose account and membership are both a year old."""
        backend = self.env.backend
        backend.clock.advance(-365 * 86_400)
        try:
            return self.member(name, **options)
        finally:
            backend.clock.advance(365 * 86_400)

    def channels(self, count):
        return [self.guild.create_text_channel(f"room-{number}") for number in range(count)]

    async def configure(self, server='mode = "enforce"', top=""):
        """Write the config file, as an operator would, and let the bot notice."""
        text = f"ocr = false\n{top}\n[guilds.{self.guild.id}]\nlog_channel = {self.log.id}\n"
        self.config_path.write_text(text + server, encoding="utf-8")
        await self.chores()

    async def chores(self):
        await self.env.advance_time(2)

    async def pass_time(self, **duration):
        """Jump ahead without replaying every two-second tick on the way."""
        chores = self.env.bot.get_cog("dechaff.chores")
        chores._tick.cancel()
        await self.env.settle()
        await self.env.advance_time(timedelta(**duration).total_seconds())
        with self.env._bot_scope():
            chores._tick.start()
        await self.env.settle()

    async def restart(self):
        await self.env.bot.unload_extension("dechaff.cogs")
        await self.env.restart_bot(Host())

    async def post(self, actor, channel=None, content="", **payload):
        """Send what simcord's members cannot: embeds, polls, components, an app's post."""
        channel = channel or self.general
        message = self.env.backend.create_message(channel.id, actor.id, content, **payload)
        await self.env.settle()
        return message

    async def at_once(self, posts):
        """Send (actor, channel, text) rows before the bot has seen any."""
        for actor, channel, text in posts:
            self.env.backend.create_message(channel.id, actor.id, text)
        await self.env.settle()

    def calls(self, method, path_part):
        requests = self.env.http_requests
        return [call for call in requests if call.method == method and path_part in call.path]

    def texts(self, channel=None):
        return [message.content for message in (channel or self.general).history()]

    def cards(self):
        return [message for message in self.log.history() if message.embeds]

    def card_text(self, index=-1):
        return text_of(self.cards()[index])

    def timed_out(self, actor):
        return self.env.backend.get_member(self.guild.id, actor.id).timed_out_until is not None

    async def press(self, label, actor=None, on=None):
        """Press a button on a reply or, by default, on the latest card."""
        return await (actor or self.mod).click(on.response if on else self.cards()[-1], label=label)

    async def lessons(self):
        async with self.desk.servers.db.read() as db:
            return {lesson.text: lesson.label for lesson in await lessons.load(db, self.guild.id)}

    async def case(self, case_id=1):
        async with self.desk.servers.db.read() as db:
            return await cases.open_file(db, self.guild.id, case_id)


def text_of(message):
    parts = [message.content or ""]
    for embed in message.embeds:
        parts += [embed.title, embed.description, embed.footer.text]
        parts += [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(filter(None, parts))


def said(result):
    """All that an interaction was answered, which must have been private."""
    replies = [reply for reply in (result.response, *result.followups) if reply]
    assert all(reply.ephemeral for reply in replies)
    return "\n".join(map(text_of, replies))
