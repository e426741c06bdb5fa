"""What the detector is given. Named tuples, because one is built for every message."""

from enum import IntEnum
from typing import NamedTuple


class Standing(IntEnum):
    """How much benefit of the doubt an author gets."""

    STRANGER = 0  # a new account, a new member, or anyone with a confirmed case
    MEMBER = 1
    REGULAR = 2
    MODERATOR = 3


class Attachment(NamedTuple):
    """An uploaded file, or Discord's own copy of a linked picture."""

    name: str
    url: str
    size: int = 0  # 0 when Discord does not say
    is_picture: bool = False
    is_text: bool = False
    uploaded: bool = True


class Post(NamedTuple):
    """Everything that a member sees of one message, and who caused it."""

    text: str  # every visible part, a line each
    id: int = 0
    channel_id: int = 0
    author_id: int = 0
    at: float = 0.0  # the message's own time in seconds, so that replays behave as the original
    standing: Standing = Standing.STRANGER
    attachments: tuple[Attachment, ...] = ()
    parts: tuple[str, ...] = ()  # where text beyond the content came from: "forward", "poll", ...
    author_name: str = ""
    content: str = ""  # what the author typed, for putting back
    title: str = ""  # of the thread that it names; a title alone has the thread's ID, negated
