"""The websocket: sessions, shards, resuming and replay."""

import asyncio
import json
import struct
import uuid

from aiohttp import web

from tests.loopback.world import BOT_ID

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 9, 10, 11
MESSAGE_CONTENT = 1 << 15
_PING = b"\x89\x00"  # answered in its turn, like an event
_PIECE = 2**20


def frame(**payload):
    """Framed here rather than by aiohttp, so that a backlog can be made first and sent at once."""
    data = json.dumps(payload, separators=(",", ":"), ensure_ascii=False)
    data = data.encode(errors="backslashreplace")  # a lone surrogate, as JSON escapes it
    if len(data) < 126:
        return struct.pack("!BB", 0x81, len(data)) + data
    if len(data) < 2**16:
        return struct.pack("!BBH", 0x81, 126, len(data)) + data
    return struct.pack("!BBQ", 0x81, 127, len(data)) + data


class Session:
    def __init__(self, shard, intents):
        self.id = uuid.uuid4().hex
        self.shard, self.shard_count = shard
        self.intents = intents
        self.frames = []  # the one at index n has sequence number n + 1
        self.transport = None
        self.pongs = 0
        self._held = None  # what must wait for the end of a backlog

    def serves(self, guild_id):
        return (guild_id >> 22) % self.shard_count == self.shard

    def record(self, event, data):
        self.frames.append(frame(op=DISPATCH, t=event, s=len(self.frames) + 1, d=data))
        return self.frames[-1]

    @property
    def is_open(self):
        return self.transport is not None and not self.transport.is_closing()

    def write(self, data):
        if self._held is not None:
            self._held.append(data)
        elif self.is_open:
            self.transport.write(data)

    async def pour(self, backlog):
        """Write in pieces, since asyncio copies all that is left of its buffer after each send."""
        self._held = []
        for start in range(0, len(backlog), _PIECE):
            while self.is_open and self.transport.get_write_buffer_size():  # noqa: ASYNC110
                await asyncio.sleep(0.002)
            if self.is_open:
                self.transport.write(backlog[start : start + _PIECE])
        held, self._held = self._held, None
        self.write(b"".join(held))


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.sessions = {}  # the latest of each shard
        self.identified = self.resumed = 0
        self._replay = 0

    def session_of(self, guild_id):
        return next((one for one in self.sessions.values() if one.serves(guild_id)), None)

    def dispatch(self, guild_id, event, data):
        if session := self.session_of(guild_id):
            session.write(session.record(event, data))

    def drop(self, *, replay=0, forget=False):
        """Cut every connection. On resuming, `replay` events that had arrived come again."""
        self._replay = replay
        for session in self.sessions.values():
            if session.is_open:
                session.transport.close()
            if forget:
                session.id = None

    async def caught_up(self):
        """Wait until the clients have read all that was sent, and run the handlers it started."""
        for _ in range(2):
            for session in self.sessions.values():
                before = session.pongs
                session.write(_PING)
                while session.pongs == before and session.is_open:  # noqa: ASYNC110
                    await asyncio.sleep(0.001)

    async def serve(self, request):
        socket, session = web.WebSocketResponse(compress=False, autoping=False), None
        await socket.prepare(request)
        transport = request.transport
        transport.write(frame(op=HELLO, d={"heartbeat_interval": 41_250}))
        async for received in socket:
            if received.type == web.WSMsgType.PONG and session:
                session.pongs += 1
            if received.type != web.WSMsgType.TEXT:
                continue
            op, data = (json.loads(received.data)[key] for key in ("op", "d"))
            if op == HEARTBEAT:
                (session or transport).write(frame(op=ACK))
            elif op == IDENTIFY and (code := self._refusal(data)):
                await socket.close(code=code)
            elif op in (IDENTIFY, RESUME):
                session = (self._identify if op == IDENTIFY else self._resume)(data, transport)
        return socket

    def _refusal(self, data):
        if data["token"] != self.discord.token:
            return 4004
        if data["intents"] & MESSAGE_CONTENT and not self.discord.message_content:
            return 4014
        return None

    def _identify(self, data, transport):
        self.identified += 1
        shard = data.get("shard", [0, 1])
        session = self.sessions[shard[0]] = Session(shard, data["intents"])
        session.transport = transport
        guilds = [guild for guild in self.discord.guilds.values() if session.serves(guild.id)]
        ready = {
            "v": 10,
            "user": self.discord.user,
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": f"{self.discord.url}/gateway",
            "shard": shard,
            "application": {"id": str(BOT_ID), "flags": 0},
        }
        session.write(session.record("READY", ready))
        for guild in guilds:
            session.write(session.record("GUILD_CREATE", guild.json()))
        return session

    def _resume(self, data, transport):
        known = {session.id: session for session in self.sessions.values()}
        if not (session := known.get(data["session_id"])):
            transport.write(frame(op=INVALID_SESSION, d=False))
            return None
        self.resumed += 1
        session.transport = transport
        again = session.frames[max(0, data["seq"] - self._replay) : data["seq"]]
        again = [sent for sent in again if b'"t":"MESSAGE_' in sent[:40]]
        session.write(b"".join(again + session.frames[data["seq"] :]))
        session.write(session.record("RESUMED", {}))
        return session
