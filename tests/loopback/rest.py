"""What each REST route does. A handler takes the body and the path's values."""

import time

from tests.loopback.world import BOT_ID, DAY, MANAGE_MESSAGES, Message, seconds

_MODERATE_MEMBERS = 1 << 40
_MESSAGE_CONTENT_FLAG = 1 << 19
NONCE_SECONDS = 120  # "a few minutes"
_SHOWN = ("content", "embeds", "components", "flags")

ROUTES = {
    "current_user": "GET /users/@me",
    "application": "GET /oauth2/applications/@me",
    "gateway": "GET /gateway/bot",
    "sync_commands": "PUT /applications/{application}/commands",
    "list_commands": "GET /applications/{application}/commands",
    "get_member": "GET /guilds/{guild}/members/{user}",
    "edit_member": "PATCH /guilds/{guild}/members/{user}",
    "send_message": "POST /channels/{channel}/messages",
    "bulk_delete": "POST /channels/{channel}/messages/bulk-delete",
    "edit_message": "PATCH /channels/{channel}/messages/{message}",
    "delete_message": "DELETE /channels/{channel}/messages/{message}",
    "respond": "POST /interactions/{interaction}/{token}/callback",
    "edit_response": "PATCH /webhooks/{application}/{token}/messages/@original",
    "follow_up": "POST /webhooks/{application}/{token}",
}


class Refused(Exception):
    """Arguments: the HTTP status and Discord's error code."""


def _shown(body):
    return {name: body[name] for name in (*_SHOWN, "attachments") if name in body}


class Rest:
    def __init__(self, discord):
        self.discord = discord
        self._nonces = {}

    def current_user(self, _body):
        return self.discord.user

    def application(self, _body):
        return {
            **{"id": str(BOT_ID), "name": "dechaff", "description": "", "icon": None},
            **{"bot_public": False, "bot_require_code_grant": False, "verify_key": ""},
            "owner": self.discord.user,
            "flags": _MESSAGE_CONTENT_FLAG if self.discord.message_content else 0,
        }

    def gateway(self, _body):
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        url = f"{self.discord.url}/gateway"
        return {"url": url, "shards": self.discord.shard_count, "session_start_limit": limit}

    def sync_commands(self, body, application):
        own = {"id": "1", "application_id": str(application), "description": ""}
        self.discord.commands = [own | command for command in body]
        return self.discord.commands

    def list_commands(self, _body, application):
        return self.discord.commands

    def get_member(self, _body, guild, user):
        if user not in self._guild(guild).members:
            raise Refused(404, 10007)
        return self._guild(guild).members[user].json()

    def edit_member(self, body, guild, user):
        self.get_member(None, guild, user)
        server = self._guild(guild)
        if not server.bot_permissions & _MODERATE_MEMBERS or user == server.owner.id:
            raise Refused(403, 50013)
        server.members[user].timeouts.append(body["communication_disabled_until"])
        return server.members[user].json()

    def send_message(self, body, channel):
        guild, nonce = self._guild_of(channel), (channel, body.get("nonce"))
        if len(body.get("content") or "") > 2000 or len(str(nonce[1])) > 25:
            raise Refused(400, 50035)
        earlier = self._nonces.get(nonce) if body.get("enforce_nonce") else None
        if not earlier or time.perf_counter() - earlier.sent_at > NONCE_SECONDS:
            self._nonces[nonce] = guild.post(guild.me, channel=channel, **_shown(body))
            guild.sent.append(self._nonces[nonce])
        return self._nonces[nonce].json()

    def edit_message(self, body, channel, message):
        found = self._message(channel, message)
        found.guild.edit(found, **_shown(body))
        return found.json()

    def delete_message(self, _body, channel, message):
        guild = self._deleting_in(channel, [message])
        self._message(channel, message).deleted_at = time.perf_counter()
        where = {"channel_id": str(channel), "guild_id": str(guild.id)}
        guild.dispatch("MESSAGE_DELETE", where | {"id": str(message)})

    def bulk_delete(self, body, channel):
        ids = [int(id) for id in body["messages"]]
        if not 2 <= len(set(ids)) == len(ids) <= 100:
            raise Refused(400, 50035)
        if time.time() - seconds(min(ids)) > 14 * DAY:
            raise Refused(400, 50034)
        guild = self._deleting_in(channel, ids)
        for message in filter(None, map(self.discord.messages.get, ids)):
            if message.channel_id == channel:
                message.deleted_at = message.deleted_at or time.perf_counter()
        where = {"channel_id": str(channel), "guild_id": str(guild.id)}
        guild.dispatch("MESSAGE_DELETE_BULK", where | {"ids": body["messages"]})

    def respond(self, body, interaction, token):
        asked = self.discord.interactions[token]
        if asked.acknowledged_after is not None:
            raise Refused(400, 40060)
        asked.acknowledged_after = time.perf_counter() - asked.sent_at
        if body["type"] not in (5, 6):  # more than a deferral
            self.follow_up(body.get("data", {}), BOT_ID, token)
        return {"interaction": {"id": str(interaction), "type": 2}}

    def follow_up(self, body, application, token):
        asked = self.discord.interactions[token]
        fields = {"flags": 64} | _shown(body) | {"attachments": []}
        asked.replies.append(Message(asked.guild, asked.guild.log, asked.guild.me, fields))
        asked.answered_after = asked.answered_after or time.perf_counter() - asked.sent_at
        return asked.replies[-1].json()

    def edit_response(self, body, application, token):
        return self.follow_up(body, application, token)

    def _guild(self, guild_id):
        if guild_id not in self.discord.guilds:
            raise Refused(404, 10004)
        return self.discord.guilds[guild_id]

    def _guild_of(self, channel_id):
        if channel_id not in self.discord.channels:
            raise Refused(404, 10003)
        return self.discord.channels[channel_id]

    def _message(self, channel_id, message_id):
        message = self.discord.messages.get(message_id)
        if message is None or message.deleted_at or message.channel_id != channel_id:
            raise Refused(404, 10008)
        return message

    def _deleting_in(self, channel_id, message_ids):
        guild = self._guild_of(channel_id)
        if not guild.bot_permissions & MANAGE_MESSAGES:
            raise Refused(403, 50013)
        for message in filter(None, map(self.discord.messages.get, message_ids)):
            message.deletions += 1
        return guild
