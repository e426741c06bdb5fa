"""What `dechaff doctor` looks at. It changes nothing, and can run beside the bot."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Literal, NamedTuple

import discord

from dechaff.cogs import health
from dechaff.config import Config, load_config, resolve
from dechaff.core.errors import DechaffError
from dechaff.locales import translator
from dechaff.media.ocr import ocr_installed
from dechaff.runner.client import invite_link
from dechaff.runner.refusals import NO_INTENT, explaining_refusals, read_token
from dechaff.store import guilds
from dechaff.store.database import Database, backend_at
from dechaff.store.migrations import known_revisions, stored_revision
from dechaff.store.sqlite import SQLite

_LEAST_FREE_BYTES = 200 * 2**20
_CONNECT_SECONDS = 60  # for each shard


class Result(NamedTuple):
    state: Literal["ok", "note", "problem"]
    subject: str
    text: str


async def examine(config_path: Path | None, guild_id: int | None) -> AsyncIterator[Result]:
    """One failure hides no other, but for a broken config, which names the database."""
    config = database = None
    async with AsyncExitStack() as stack:
        try:
            config = await asyncio.to_thread(load_config, config_path)
            yield Result("ok", "Config", str(config_path or "no file, so the defaults serve"))
            if config.ocr and not ocr_installed():
                yield Result("note", "Config", "text in pictures is read only with the ocr extra")
        except DechaffError as error:
            yield Result("problem", "Config", str(error))
        try:
            if config:
                database, state = await _open(config.database)
                if database:
                    stack.push_async_callback(database.close)
                    await _try_out(database)
                yield Result("ok", "Database", state)
        except DechaffError as error:
            database = None
            yield Result("problem", "Database", str(error))
        try:
            async for result in _discord(config, database, guild_id):
                yield result
        except DechaffError as error:
            yield Result("problem", "Discord", str(error))


async def _open(location: str) -> tuple[Database | None, str]:
    """Open the database if that takes no migration, and say how it stands."""
    backend = backend_at(location)
    is_absent = isinstance(backend, SQLite) and not _check_file(backend.path)
    revision = None if is_absent else await stored_revision(backend)
    if revision == known_revisions()[-1]:
        return Database(backend), f"{backend.name}, in order"
    step = "migrated" if revision else "set up"
    return None, f"{backend.name}, to be {step} at the next start"


def _check_file(path: Path) -> bool:
    """Say whether it exists."""
    folder = next(parent for parent in path.parents if os.access(parent, os.F_OK))
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise DechaffError(f"cannot write in {folder}: check its owner and its permissions")
    if (free := shutil.disk_usage(folder).free) < _LEAST_FREE_BYTES:
        raise DechaffError(f"only {free // 2**20} MB are free in {folder}: free some disk space")
    return path.exists()


async def _try_out(database: Database) -> None:
    async with database.write():
        pass
    if isinstance(database.backend, SQLite):
        async with database.read() as db:
            if (await db.exec_driver_sql("PRAGMA quick_check(1)")).scalar() != "ok":
                raise DechaffError("it is damaged: bring back a backup with `dechaff restore`")


async def _discord(
    config: Config | None, database: Database | None, guild_id: int | None
) -> AsyncIterator[Result]:
    token = read_token()
    async with discord.AutoShardedClient(intents=discord.Intents(guilds=True)) as client:
        with explaining_refusals():
            await client.login(token)
            yield Result("ok", "Discord", f"the token is that of {client.user}")
            flags = client.application_flags
            if not (flags.gateway_message_content or flags.gateway_message_content_limited):
                yield Result("problem", "Discord", NO_INTENT)
            await _connect(client, guild_id)
        joined = {guild.id: guild for guild in client.guilds if guild_id in (None, guild.id)}
        named = {guild_id} if guild_id else set(config.guilds if config else ())
        for absent in sorted(named - joined.keys()) if joined or named else [None]:
            where = f"not in server {absent}" if absent else "in no server"
            yield Result("problem", "Discord", f"the bot is {where}: {invite_link(client)}")
        for guild in joined.values():
            for result in await _server(config, database, guild) if config else ():
                yield result


async def _connect(client: discord.AutoShardedClient, guild_id: int | None) -> None:
    """Return once the servers are known. Closing the client ends the connection."""
    count = client.shard_count = (await client.http.get_bot_gateway())[0]
    client.shard_ids = [(guild_id >> 22) % count] if guild_id else list(range(count))
    connection = asyncio.create_task(client.connect())
    ready = asyncio.create_task(client.wait_until_ready())
    async with asyncio.timeout(_CONNECT_SECONDS * len(client.shard_ids)):
        await asyncio.wait([connection, ready], return_when=asyncio.FIRST_COMPLETED)
    if connection.done():
        connection.result()


async def _server(config: Config, database: Database | None, guild: discord.Guild) -> list[Result]:
    subject = f"Server {guild.name or ''} ({guild.id})"
    if guild.unavailable:
        return [Result("note", subject, "Discord has an outage there")]
    overrides, braked = {}, False
    if database:
        async with database.read() as db:
            overrides = await guilds.overrides(db, guild.id)
            braked = (await guilds.get(db, guild.id)).braked
    found = health.problems(guild, lambda at: resolve(config, guild.id, at, overrides).settings)
    texts = [problem.text(translator("en-US"), _plain_name) for problem in found]
    if braked:
        texts.append("The brake has stopped deletions. Choose the mode in `/dechaff setup`.")
    settings = resolve(config, guild.id, (), overrides).settings
    fine = Result("ok", subject, "paused" if settings.paused else f"{settings.mode} mode")
    return [Result("problem", subject, text) for text in texts] or [fine]


def _plain_name(subject: health.Subject) -> str:
    return subject.name if isinstance(subject, discord.Role) else f"#{subject.name}"
