"""The schema. Names are prefixed because a host bot may share the database.

Times are seconds since 1970. Everything hangs off its server's row, so deleting that row
deletes all that is held about the server.
"""

import re
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

metadata = MetaData()

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and no driver takes half a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


class MemberText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _owner(name: str, table: str, kind: Any = Integer, **options: Any) -> Column[Any]:
    key = ForeignKey(f"dechaff_{table}.id", ondelete="CASCADE")
    return Column(name, kind, key, nullable=False, **options)


def _guild(**options: Any) -> Column[Any]:
    return _owner("guild_id", "guilds", BigInteger, **options)


guilds = Table(
    "dechaff_guilds",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    _required("revision", BigInteger, default=0),  # tells a running bot of changes made elsewhere
    _required("floors", JSON, default={}),  # thresholds raised to keep the false-alarm budget
    _required("braked", Boolean, default=False),
    _required("greeted", Boolean, default=False),
    Column("left_at", Double),
)

settings = Table(
    "dechaff_settings",
    metadata,
    _guild(primary_key=True),
    Column("scope", BigInteger, primary_key=True),  # a channel or category; 0 for the server
    Column("key", Text, primary_key=True),
    _required("value", JSON),
)

changes = Table(
    "dechaff_changes",
    metadata,
    Column("id", Integer, primary_key=True),
    _guild(),
    _required("at", Double),
    Column("by", BigInteger),  # none for the command line and the bot itself
    _required("kind", Text),
    _required("detail", JSON),  # never a member's text
    Index("dechaff_changes_by_time", "guild_id", "at"),
    sqlite_autoincrement=True,  # buttons carry IDs, so none may be used twice
)

lessons = Table(
    "dechaff_lessons",
    metadata,
    _guild(primary_key=True),
    Column("key", Text, primary_key=True),
    _required("text", MemberText),
    _required("label", Text),
    Column("taught_by", BigInteger),
    _required("taught_at", Double),
    Column("author_id", BigInteger),  # this and the channel: only for a member's own message
    Column("channel_id", BigInteger),
    Index("dechaff_lessons_by_time", "guild_id", "taught_at"),
)

# What each lesson was before a change, and what it became. No label: it did not exist.
history = Table(
    "dechaff_history",
    metadata,
    _owner("change_id", "changes", primary_key=True),
    Column("key", Text, primary_key=True),
    Column("text", MemberText),  # only where the change forgot the lesson
    Column("label", Text),
    Column("taught_by", BigInteger),
    Column("taught_at", Double),
    Column("author_id", BigInteger),
    Column("channel_id", BigInteger),
    Column("new_label", Text),
    Column("new_taught_at", Double),
)

cases = Table(
    "dechaff_cases",
    metadata,
    Column("id", Integer, primary_key=True),
    _guild(),
    _required("at", Double),
    _required("channel_id", BigInteger),  # of its first message
    _required("action", Integer),  # what `enforce` does; 0 when a person opened the case
    _required("enforced", Boolean),
    _required("category", Text),
    _required("margin", Double),
    _required("doubt", Double),  # how much a moderator's answer would tell us
    _required("language", Text),
    _required("signals", JSON),
    _required("words", JSON),
    _required("status", Text),
    Column("label", Text),  # the moderator's category
    Column("resolved_by", BigInteger),
    Column("change_id", Integer),
    Column("reported_by", BigInteger),
    Column("appealed_by", BigInteger),
    Column("appeal", MemberText),
    Column("card_channel_id", BigInteger),
    Column("card_id", BigInteger),
    _required("card_due", Boolean),
    Column("expires_at", Double, index=True),  # none once the text is gone
    Index("dechaff_cases_by_status", "guild_id", "status", "doubt"),
    Index("dechaff_cases_by_time", "guild_id", "at"),
    Index("dechaff_cases_card_due", "card_due"),
    sqlite_autoincrement=True,
)

# `wanted` is where a message should be and `present` where it is. While `due`, the two are
# being brought together, which a restart takes up again.
messages = Table(
    "dechaff_messages",
    metadata,
    _owner("case_id", "cases", primary_key=True),
    Column("id", BigInteger, primary_key=True, index=True),
    _required("channel_id", BigInteger),
    _required("author_id", BigInteger, index=True),
    _required("author_name", MemberText),
    _required("at", Double),
    _required("key", Text),
    _required("text", MemberText),
    _required("content", MemberText),
    _required("title", MemberText),
    _required("parts", JSON),
    _required("attachments", JSON),
    _required("lost", JSON),  # names of attachments that could not be kept
    _required("condemned", Boolean),  # by the bot itself
    _required("wanted", Boolean),
    _required("present", Boolean),
    _required("live_ids", JSON),  # the original, or the bot's reposts of it
    _required("due", Boolean, index=True),
    _required("error", Text),
)

files = Table(
    "dechaff_files",
    metadata,
    _owner("case_id", "cases", primary_key=True),
    Column("message_id", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),  # in the message's attachments
    _required("size", Integer),
    _required("data", LargeBinary),
)

# One for each author in a case. Whether it counts as a strike follows from the case's status.
penalties = Table(
    "dechaff_penalties",
    metadata,
    _owner("case_id", "cases", primary_key=True),
    Column("user_id", BigInteger, primary_key=True, index=True),
    _required("strike_until", Double),
    _required("automatic", Boolean),
    Column("timeout_wanted", Double),
    Column("timeout_given", Double),
    Column("timeout_by", BigInteger),
    _required("banned", Boolean),
    _required("due", Boolean, index=True),
    _required("error", Text),
)

marks = Table(
    "dechaff_marks",
    metadata,
    _guild(primary_key=True),
    Column("key", Text, primary_key=True),
    _required("kind", Text),
    _required("fingerprint", LargeBinary),
    _required("label", Text),
    _required("case_id", Integer),
    _required("author_id", BigInteger),
    _required("channel_id", BigInteger),
    _required("marked_by", BigInteger),
    _required("marked_at", Double),
    _required("expires_at", Double, index=True),
)

activity = Table(
    "dechaff_activity",
    metadata,
    _guild(primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("language", Text, primary_key=True),
    _required("screened", BigInteger),
)

erasure_requests = Table(
    "dechaff_erasure_requests",
    metadata,
    _guild(primary_key=True),
    Column("user_id", BigInteger, primary_key=True),
    _required("at", Double),
)
