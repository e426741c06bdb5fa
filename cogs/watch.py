"""Hands each new or edited message, and each thread title, to screening."""

from contextlib import suppress
from functools import partial

import discord
from discord.ext import commands

from dechaff.cogs import adapt
from dechaff.cogs.access import staff_roles
from dechaff.cogs.desk import Desk
from dechaff.cogs.lookups import Lookups
from dechaff.cogs.places import CALL_FAILED
from dechaff.core import policy
from dechaff.core.post import Post, Standing
from dechaff.core.settings import Moderation
from dechaff.media import Seen
from dechaff.service.screening import screen, screen_media
from dechaff.service.server import Server

WATCH = "dechaff.watch"
_FRESH_SECONDS = 1000  # an app may fill in its answer for 15 minutes, and that sets no time of edit
_USER_INSTALL = 1
_WRITTEN = {
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
}

Author = discord.Member | discord.User


def standing_of(server: Server, author: Author, settings: Moderation, at: float) -> Standing:
    if not isinstance(author, discord.Member):
        return Standing.STRANGER
    guild, user_id = author.guild, author.id
    if server.staff_roles is None:
        server.staff_roles = staff_roles(guild, server.rules().settings)
    if user_id == guild.owner_id or any(map(author.get_role, server.staff_roles)):
        return Standing.MODERATOR
    if author.joined_at is None or server.distrusted.get(user_id, 0) > at:
        return Standing.STRANGER
    return policy.standing(at - adapt.seconds(user_id), at - author.joined_at.timestamp(), settings)


def _installer(message: discord.Message) -> int | None:
    """Return who installed the app behind a post, unless the server did."""
    made = message.interaction_metadata
    if made is None or made.is_guild_integration():
        return None
    # Not `made.user`, who may only have pressed a button on the installer's post.
    return made._integration_owners.get(_USER_INSTALL)


async def author_of(lookups: Lookups, guild: discord.Guild, message: discord.Message) -> Author:
    """Return whoever caused a message: as a member, if they can be found."""
    user, made, installer = message.author, message.interaction_metadata, _installer(message)
    if installer is None and isinstance(user, discord.Member):
        return user
    with suppress(*CALL_FAILED):
        if member := await lookups.member(guild, installer or user.id):
            return member
    return made.user if made and made.user.id == installer else user


def _is_skipped(author: Author, settings: Moderation) -> bool:
    if settings.paused or settings.exempt:
        return True
    roles = settings.exempt_roles
    return bool(roles) and isinstance(author, discord.Member) and any(map(author.get_role, roles))


class Watch(commands.Cog, name=WATCH):
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._loaded = desk.servers.loaded

    @commands.Cog.listener()
    async def on_message(self, message: discord.Message, *, live: bool = True) -> None:
        if self.take_at_once(message, live=live) or not (guild := message.guild):
            return
        server = self._loaded[guild.id]
        author = await self._accountable(guild, server, message)
        if author is None:
            return
        if type(message.channel) is discord.PartialMessageable:
            with suppress(*CALL_FAILED):  # an uncached thread, whose channel may have rules
                await self.desk.lookups.place(guild, message.channel.id)
        self._screen(guild, server, message, author, live)

    def take_at_once(self, message: discord.Message, *, live: bool = True) -> bool:
        """Deal with a message, unless Discord must first be asked for its author or channel."""
        guild, author = message.guild, message.author
        if guild is None or message.type not in _WRITTEN:
            return True
        server = self._loaded.get(guild.id)
        if server is None:
            self.desk.backlog.hold(guild, partial(self.on_message, message, live=live))
            return True
        server.used = True
        is_known = isinstance(author, discord.Member) and not author.bot
        if not is_known or type(message.channel) is discord.PartialMessageable:
            return False
        self._screen(guild, server, message, author, live)
        return True

    def _screen(
        self,
        guild: discord.Guild,
        server: Server,
        message: discord.Message,
        author: Author,
        live: bool,
    ) -> None:
        rules = server.rules_in(message.channel.id)
        if _is_skipped(author, rules.settings):
            return
        at = adapt.seconds(message.id) if live else self.desk.servers.clock()
        standing = standing_of(server, author, rules.settings, at)
        post = adapt.post_of(message, author, standing, rules.links, at)
        is_blank = not (post.text or post.attachments or message.stickers or message.embeds)
        server.blank_streak = server.blank_streak + (not message.author.bot) if is_blank else 0
        if is_blank or not server.see(post):
            return
        if finding := screen(server, post, rules, live=live):
            self.desk.intake.submit(guild, server, finding, author)
        if post.attachments and rules.settings.pictures:
            self._look_at(guild, server, post, author, suspect=finding is not None)

    @commands.Cog.listener()
    async def on_raw_message_edit(self, payload: discord.RawMessageUpdateEvent) -> None:
        message = payload.message
        age = discord.utils.utcnow() - (message.edited_at or message.created_at)
        # A pin, a new thread, publishing or a refreshed preview also arrives as an edit.
        if age.total_seconds() <= _FRESH_SECONDS:
            is_late_answer = bool(message.interaction_metadata) and not message.edited_at
            await self.on_message(message, live=is_late_answer)

    @commands.Cog.listener()
    async def on_thread_create(self, thread: discord.Thread) -> None:
        if not isinstance(thread.parent, discord.ForumChannel):  # there it goes with the post
            await self._screen_title(thread, live=True)

    @commands.Cog.listener()
    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name and not self.desk.enforcer.titles.is_ours(after):
            await self._screen_title(after, live=False)

    @commands.Cog.listener("on_guild_role_create")
    @commands.Cog.listener("on_guild_role_update")
    @commands.Cog.listener("on_guild_channel_update")
    async def on_server_change(
        self, changed: discord.Role | discord.abc.GuildChannel, *_: object
    ) -> None:
        await self.on_guild_available(changed.guild)

    @commands.Cog.listener()
    async def on_guild_available(self, guild: discord.Guild) -> None:
        if server := self._loaded.get(guild.id):
            server.settings_changed()

    async def _accountable(
        self, guild: discord.Guild, server: Server, message: discord.Message
    ) -> Author | None:
        """Return who answers for a message, or None if it is trusted."""
        settings = server.rules_in(message.channel.id).settings
        if _installer(message) is None and (message.author.bot or message.webhook_id):
            is_webhook = message.webhook_id and not message.interaction_metadata
            trusted = settings.trust_webhooks if is_webhook else settings.trust_bots
            return None if trusted or message.author.id == guild.me.id else message.author
        return await author_of(self.desk.lookups, guild, message)

    async def _screen_title(self, thread: discord.Thread, *, live: bool) -> None:
        server = self._loaded.get(thread.guild.id)
        if server is None:
            self.desk.backlog.hold(thread.guild, partial(self._screen_title, thread, live=live))
            return
        server.used = True
        owner = None
        with suppress(*CALL_FAILED):
            owner = await self.desk.lookups.member(thread.guild, thread.owner_id)
        if owner is None or owner.bot:
            return
        rules, at = server.rules_in(thread.id), self.desk.servers.clock()
        post = adapt.title_post(thread, owner, standing_of(server, owner, rules.settings, at), at)
        if (
            not _is_skipped(owner, rules.settings)
            and server.see(post)
            and (finding := screen(server, post, rules, live=live))
        ):
            self.desk.intake.submit(thread.guild, server, finding, owner)

    def _look_at(
        self, guild: discord.Guild, server: Server, post: Post, author: Author, *, suspect: bool
    ) -> None:
        def judge_again(seen: Seen) -> None:
            if finding := screen_media(server, post, seen.fingerprints, seen.text):
                self.desk.intake.submit(guild, server, finding, author)

        risk = Standing.MODERATOR - post.standing + suspect + min(len(post.attachments), 4) / 4
        self.desk.pictures.submit(post.attachments, risk, judge_again)
