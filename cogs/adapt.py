"""discord.Message -> Post: everything that a member sees."""

import logging
import mimetypes
import re
from collections.abc import Callable, Iterable
from typing import Any

import discord

from dechaff.core.links import LinkRules
from dechaff.core.post import Attachment, Post, Standing
from dechaff.core.reading import read
from dechaff.core.sites import owner

log = logging.getLogger(__name__)

MAX_CHARACTERS = 20_000  # above a full message with a full set of embeds
_PICTURES = {"image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp"}
_NAME_WORD = re.compile(r"[^\W\d_]{2,}")
# What cameras, phones and Discord call files. Such a name says nothing, and all are alike.
_STOCK_NAME = re.compile(
    r"(?:spoiler_)?(?:im(?:g|age)|screen|photo|pxl|dsc|vid|unknown|untitled|message|voice"
    r"|屏幕|螢幕|截|微信|qq)[\w -]{0,12}?(?:[\d\W_]|at|[ap]m)*",
    re.IGNORECASE,
)


def seconds(snowflake: int) -> float:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) / 1000


def post_of(
    message: discord.Message,
    author: discord.abc.User,
    standing: Standing,
    links: LinkRules,
    at: float,
) -> Post:
    content, channel = message.content, message.channel
    text, title = content, ""
    attachments: tuple[Attachment, ...] = ()
    parts: tuple[str, ...] = ()
    if message.id == channel.id and isinstance(channel, discord.Thread):  # a forum post
        title = channel.name
    if (
        title
        or message.embeds
        or message.attachments
        or getattr(message, "components", None)  # unset if the payload leaves them out
        or message.message_snapshots
        or message.poll
        or author.id != message.author.id
    ):
        seen = _Seen(links, by_app=message.author.bot)
        seen.add("title", title)
        seen.message(message)
        seen.each(seen.forward, message.message_snapshots)
        seen.each(seen.poll, [message.poll] if message.poll else [])
        if author.id != message.author.id:
            seen.parts["app"] = None
        text = "\n".join(seen.lines)[:MAX_CHARACTERS]
        attachments, parts = tuple(seen.attachments), tuple(seen.parts)
    return Post(
        text,
        message.id,
        channel.id,
        author.id,
        at,
        standing,
        attachments,
        parts,
        author.name,
        content,
        title,
    )


def title_post(
    thread: discord.Thread, owner: discord.Member, standing: Standing, at: float
) -> Post:
    name = thread.name
    return Post(
        name, -thread.id, thread.id, owner.id, at, standing, (), ("title",), owner.name, "", name
    )


class _Seen:
    def __init__(self, links: LinkRules, *, by_app: bool) -> None:
        self.by_app = by_app
        self.links = links
        self.lines: list[str] = []
        self.parts: dict[str, None] = {}
        self.attachments: list[Attachment] = []

    def add(self, part: str, *texts: str | None) -> None:
        for text in filter(None, texts):
            self.lines.append(text)
            if part:
                self.parts[part] = None

    def each(self, take: Callable[[Any], None], items: Iterable[Any]) -> None:
        for item in items:
            try:
                take(item)
            except Exception as error:  # Discord adds kinds of part; the rest must still be read
                log.warning(
                    "Skipped an unreadable %s: %s", type(item).__name__, type(error).__name__
                )

    def message(self, message: discord.Message | discord.MessageSnapshot) -> None:
        self.add("", message.content)
        self.each(self.embed, message.embeds)
        self.each(self.component, getattr(message, "components", ()))
        self.each(self.file, message.attachments)

    def forward(self, snapshot: discord.MessageSnapshot) -> None:
        self.parts["forward"] = None
        self.message(snapshot)

    def poll(self, poll: discord.Poll) -> None:
        self.add("poll", poll.question, *(answer.text for answer in poll.answers))

    def embed(self, embed: discord.Embed) -> None:
        if embed.type == "image":
            self.picture(embed.thumbnail.proxy_url or embed.thumbnail.url)
        elif embed.type == "rich" and not self._previews(embed):
            fields = (text for field in embed.fields for text in (field.name, field.value))
            self.add(
                "embed",
                embed.author.name,
                embed.title,
                embed.url,
                embed.description,
                *fields,
                embed.footer.text,
            )
            self.picture(embed.image.proxy_url)
        elif embed.type != "gifv":
            links = read(embed.url, self.links).links if embed.url else None
            if links == ():  # an allowed site
                return
            # Every video's description begs for subscribers; only the title is about the link.
            familiar = links and owner(links[0].domain)
            self.add("preview", embed.title, None if familiar else embed.description)

    def _previews(self, embed: discord.Embed) -> bool:
        """Only apps write embeds. A preview's address is where the link led, not the link."""
        written = "".join(self.lines[:2])
        return bool(embed.url and (embed.url in written or (not self.by_app and "://" in written)))

    def component(self, component: object) -> None:
        texts = (
            getattr(component, name, None)
            for name in ("content", "label", "placeholder", "description", "name", "url")
        )
        self.add("component", *texts)
        if media := getattr(component, "media", None):
            self.picture(media.proxy_url or media.url)
        for name in ("children", "items", "options"):
            self.each(self.component, getattr(component, name, None) or ())
        if accessory := getattr(component, "accessory", None):
            self.component(accessory)

    def file(self, file: discord.Attachment) -> None:
        kind = (file.content_type or mimetypes.guess_type(file.filename)[0] or "").partition(";")[0]
        self.attachments.append(
            Attachment(
                file.filename, file.url, file.size, kind in _PICTURES, kind.startswith("text/")
            )
        )
        stem = file.title or file.filename.rpartition(".")[0] or file.filename
        if len(_NAME_WORD.findall(stem)) > stem.isascii() and not _STOCK_NAME.fullmatch(stem):
            self.add("file", stem.replace("_", " "))
        self.add("file", file.description)

    def picture(self, url: str | None) -> None:
        if url:
            self.attachments.append(Attachment("", url, is_picture=True, uploaded=False))
