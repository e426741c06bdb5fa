"""Servers, members and messages, and the JSON that Discord makes of them."""

import itertools
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

EPOCH_MS = 1_420_070_400_000
DAY = 86_400
BOT_ID = 900_000_000_000_000_001
ADMINISTRATOR = 1 << 3
MANAGE_MESSAGES = 1 << 13
EVERYONE = 1 << 10 | 1 << 11 | 1 << 16  # view, send, read history

_serial = itertools.count()


def snowflake(at=None):
    return (int((at or time.time()) * 1000) - EPOCH_MS) << 22 | next(_serial) % 2**22


def seconds(snowflake):
    return ((snowflake >> 22) + EPOCH_MS) / 1000


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat()


@dataclass(eq=False)
class Member:
    id: int
    name: str
    joined_at: float
    roles: list = field(default_factory=list)
    timeouts: list = field(default_factory=list)  # each value that the bot has set

    def user_json(self):
        user = {"id": str(self.id), "username": self.name, "discriminator": "0", "avatar": None}
        return user | {"global_name": None, "bot": self.id == BOT_ID}

    def partial_json(self):
        return {
            "roles": [str(role) for role in self.roles],
            "joined_at": iso(self.joined_at),
            "communication_disabled_until": self.timeouts[-1] if self.timeouts else None,
            "deaf": False,
            "mute": False,
            "flags": 0,
        }

    def json(self):
        return self.partial_json() | {"user": self.user_json()}


@dataclass(eq=False)
class Message:
    guild: "Guild"
    channel_id: int
    author: Member
    fields: dict  # content, embeds, components, attachments, ...
    id: int = field(default_factory=snowflake)
    sent_at: float = 0.0  # this and the next by time.perf_counter
    deleted_at: float | None = None
    deletions: int = 0  # requests that named it and were carried out, or answered "unknown"

    @property
    def content(self):
        return self.fields.get("content") or ""

    @property
    def text(self):
        """All that it shows, embeds included."""
        parts = [self.content]
        for embed in self.fields.get("embeds") or ():
            parts += [embed.get("title"), embed.get("description")]
            parts += [f"{row['name']}: {row['value']}" for row in embed.get("fields", ())]
            parts += [embed.get("footer", {}).get("text")]
        return "\n".join(filter(None, parts))

    @property
    def buttons(self):
        """Custom IDs by label."""
        rows = self.fields.get("components") or ()
        items = [item for row in rows for item in row.get("components", ())]
        return {item["label"]: item.get("custom_id") for item in items if "label" in item}

    def json(self):
        return {
            "id": str(self.id),
            "channel_id": str(self.channel_id),
            "guild_id": str(self.guild.id),
            "author": self.author.user_json(),
            "member": self.author.partial_json(),
            "timestamp": iso(seconds(self.id)),
            "edited_timestamp": None,
            **{"type": 0, "flags": 0, "tts": False, "pinned": False, "mention_everyone": False},
            **{"mentions": [], "mention_roles": [], "attachments": [], "embeds": []},
            **{"components": [], "content": ""},
            **{name: value for name, value in self.fields.items() if value is not None},
        }


class Guild:
    """A server with a log channel, an owner, and the bot in a role above everyone else's."""

    def __init__(self, discord, channels, shard):
        self.discord = discord
        self.id = snowflake(time.time() - 900 * DAY)
        self.id += (shard - (self.id >> 22)) % discord.shard_count << 22
        self.log, *self.channels = (snowflake() for _ in range(channels + 1))
        self.bot_role = snowflake()
        self.bot_permissions = discord.bot_permissions
        self.me = Member(BOT_ID, "dechaff", time.time() - DAY, [self.bot_role])
        self.members = {BOT_ID: self.me}
        self.owner = self.member(days=900)
        self.sent = []  # by the bot

    def member(self, days=0):
        """Someone whose account and membership are both this old."""
        since = time.time() - days * DAY - 60
        member = Member(snowflake(since), f"member{len(self.members)}", since)
        self.members[member.id] = member
        return member

    def write(self, author, content="", channel=None, *, at=None, **fields):
        """Make a message without announcing it: see `Discord.push`."""
        fields["content"] = content
        message = Message(self, channel or self.channels[0], author, fields, snowflake(at))
        self.discord.messages[message.id] = message
        return message

    def post(self, *arguments, **fields):
        message = self.write(*arguments, **fields)
        message.sent_at = time.perf_counter()
        self.dispatch("MESSAGE_CREATE", message.json())
        return message

    def edit(self, message, **fields):
        message.fields |= fields | {"edited_timestamp": iso(time.time())}
        self.dispatch("MESSAGE_UPDATE", message.json())

    def dispatch(self, event, data):
        self.discord.gateway.dispatch(self.id, event, data)

    @property
    def cards(self):
        return [sent for sent in self.sent if sent.channel_id == self.log and sent.buttons]

    def channels_json(self):
        names = {self.log: "mod-log"} | {id: f"room-{n}" for n, id in enumerate(self.channels)}
        hidden = [{"id": str(self.id), "type": 0, "allow": "0", "deny": str(1 << 10)}]
        hidden += [{"id": str(self.bot_role), "type": 0, "allow": str(1 << 10), "deny": "0"}]
        return [
            {"id": str(id), "type": 0, "name": name, "position": n, "guild_id": str(self.id)}
            | {"permission_overwrites": hidden if id == self.log else []}
            for n, (id, name) in enumerate(names.items())
        ]

    def json(self):
        roles = ((self.id, "@everyone", EVERYONE), (self.bot_role, "dechaff", self.bot_permissions))
        return {
            "id": str(self.id),
            "name": "Loopback",
            "owner_id": str(self.owner.id),
            "unavailable": False,
            "preferred_locale": "en-US",
            "member_count": len(self.members),
            "members": [self.me.json()],
            "channels": self.channels_json(),
            "roles": [
                {"id": str(id), "name": name, "permissions": str(allowed), "position": position}
                | ({"managed": True, "tags": {"bot_id": str(BOT_ID)}} if position else {})
                for position, (id, name, allowed) in enumerate(roles)
            ],
        }
