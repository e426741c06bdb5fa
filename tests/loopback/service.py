"""The loopback Discord itself: one HTTP server for REST, the gateway and attachments."""

import asyncio
import json
import mimetypes
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from dechaff.runner.client import PERMISSIONS
from tests.loopback.gateway import Gateway
from tests.loopback.limits import Limits, refusal
from tests.loopback.rest import ROUTES, Refused, Rest
from tests.loopback.world import BOT_ID, Guild, Member, snowflake


@dataclass
class Call:
    route: str  # a key of ROUTES
    values: dict  # from the path
    body: object
    at: float
    status: int = 0


class Discord:
    def __init__(self, *, rate_limits=False, shard_count=1):
        self.token = "loopback.token.never-to-be-logged"
        self.user = Member(BOT_ID, "dechaff", 0).user_json()
        self.message_content = True  # whether the application has the intent
        self.bot_permissions = PERMISSIONS.value  # in new servers: what the invite link asks for
        self.shard_count = shard_count
        self.guilds, self.channels, self.messages, self.interactions = {}, {}, {}, {}
        self.commands, self.calls = [], []
        self.on_call = None  # hears of each Call after its effect and before its answer
        self.gateway = Gateway(self)
        self._rest = Rest(self)
        self._limits = Limits() if rate_limits else None
        self._faults, self._files, self._held = {}, {}, {}

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app.router.add_get("/gateway", self._connect)
        app.router.add_get("/attachments/{id}/{name}", self._download)
        for route, line in ROUTES.items():
            method, path = line.split()
            app.router.add_route(method, f"/api{path}", partial(self._answer, route))
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def add_guild(self, channels=1, shard=0):
        """Add it before the bot connects."""
        guild = Guild(self, channels, shard)
        self.guilds[guild.id] = guild
        self.channels |= dict.fromkeys([guild.log, *guild.channels], guild)
        return guild

    def upload(self, name, data):
        """Return an entry for a message's `attachments`."""
        id = str(snowflake())
        self._files[id] = data
        url = f"{self.url}/attachments/{id}/{name}"
        file = {"id": id, "filename": name, "size": len(data), "url": url, "proxy_url": url}
        return file | {"content_type": mimetypes.guess_type(name)[0]}

    def fail(self, route, *statuses, done=False):
        """Answer a route's next calls with these. With `done`, the call takes effect even so."""
        self._faults.setdefault(route, []).extend((status, done) for status in statuses)

    @contextmanager
    def holding(self, route):
        """Leave a route's calls, or the gateway's "connect", unanswered until the block ends."""
        self._held[route] = asyncio.Event()
        try:
            yield
        finally:
            self._held.pop(route).set()

    def calls_to(self, *routes):
        return [call for call in self.calls if call.route in routes]

    async def push(self, messages):
        """Send written messages all at once. Return the seconds until the client had them all."""
        backlogs = {}
        for message in messages:
            session = self.gateway.session_of(message.guild.id)
            backlogs.setdefault(session, []).append(
                session.record("MESSAGE_CREATE", message.json())
            )
        joined = {session: b"".join(frames) for session, frames in backlogs.items()}
        start = time.perf_counter()
        for session, backlog in joined.items():
            await session.pour(backlog)
        await self.gateway.caught_up()
        return time.perf_counter() - start

    async def _released(self, route):
        if route in self._held:
            await self._held[route].wait()

    async def _connect(self, request):
        self.calls.append(Call("connect", {}, None, time.perf_counter()))
        await self._released("connect")
        return await self.gateway.serve(request)

    async def _download(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    async def _answer(self, route, request):
        values = {k: int(v) if v.isdigit() else v for k, v in request.match_info.items()}
        call = Call(route, values, await self._body(request), time.perf_counter())
        self.calls.append(call)
        await self._released(route)
        scope = values.get("channel") or values.get("guild")
        headers, answer = self._limits.admit(route, scope) if self._limits else ({}, None)
        if answer:
            call.status = 429
        elif "token" not in values and request.headers["Authorization"] != f"Bot {self.token}":
            call.status, answer = 401, {"code": 0, "message": "401: Unauthorized"}
        else:
            call.status, answer = self._carry_out(call)
        if self.on_call:
            self.on_call(call)
        if answer is None:
            return web.Response(status=call.status, headers=headers)
        # discord.py wants exactly this type, and takes a 429 without Via for a ban.
        headers |= {"Content-Type": "application/json", "Via": "1.1 loopback"}
        return web.Response(status=call.status, body=json.dumps(answer).encode(), headers=headers)

    def _carry_out(self, call):
        faults = self._faults.get(call.route)
        fault, done = faults.pop(0) if faults else (None, True)
        try:
            answer = getattr(self._rest, call.route)(call.body, **call.values) if done else None
        except Refused as refused:
            return refused.args[0], {"code": refused.args[1], "message": "Refused"}
        if fault:
            return fault, refusal(0.1) if fault == 429 else {"code": 0, "message": "Fault"}
        return 204 if answer is None else 200, answer

    async def _body(self, request):
        if request.content_type != "multipart/form-data":
            return await request.json() if request.can_read_body else dict(request.query)
        form = await request.post()
        files = [part for part in form.values() if isinstance(part, web.FileField)]
        uploads = [self.upload(part.filename, part.file.read()) for part in files]
        return json.loads(form["payload_json"]) | {"attachments": uploads}
