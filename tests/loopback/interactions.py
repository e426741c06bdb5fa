"""Slash commands and button presses, as a server's owner would make them."""

import time

from tests.loopback.world import ADMINISTRATOR, BOT_ID, snowflake

_OPTION_TYPES = {str: 3, int: 4, bool: 5, float: 10, dict: 11}  # a dict is an upload


class Interaction:
    def __init__(self, guild, kind, data, message=None):
        self.guild = guild
        self.replies = []
        self.acknowledged_after = self.answered_after = None  # seconds
        self.sent_at = time.perf_counter()
        id = snowflake()
        guild.discord.interactions[f"secret-{id}"] = self
        payload = {
            **{"id": str(id), "application_id": str(BOT_ID), "token": f"secret-{id}"},
            **{"type": kind, "data": data, "version": 1, "locale": "en-US"},
            "guild_id": str(guild.id),
            "channel": {"id": str(guild.log), "type": 0},
            "member": guild.owner.json() | {"permissions": str(ADMINISTRATOR)},
            "attachment_size_limit": 10 * 2**20,
        }
        guild.dispatch(
            "INTERACTION_CREATE", payload | ({"message": message.json()} if message else {})
        )

    @property
    def text(self):
        return "\n".join(reply.text for reply in self.replies)


def slash(guild, command, **options):
    """`slash(guild, "dechaff teach", text=..., category=...)`"""
    root, *names = command.split()
    files = {value["id"]: value for value in options.values() if isinstance(value, dict)}
    nested = [
        {"name": name, "type": kind, "value": value["id"] if kind == 11 else value}
        for name, value in options.items()
        for kind in [_OPTION_TYPES[type(value)]]
    ]
    for kind, name in enumerate(reversed(names), 1):  # a subcommand, then its group
        nested = [{"name": name, "type": kind, "options": nested}]
    data = {"id": "1", "name": root, "type": 1, "options": nested}
    return Interaction(guild, 2, data | {"resolved": {"attachments": files}})


def press(message, label):
    data = {"custom_id": message.buttons[label], "component_type": 2}
    return Interaction(message.guild, 3, data, message)
