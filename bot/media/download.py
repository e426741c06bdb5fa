"""Fetch attachments from Discord's own media hosts, and from nowhere else."""

import asyncio
from collections.abc import Iterable

import aiohttp
from yarl import URL

DISCORD_ORIGINS = (
    "https://cdn.discordapp.com",
    "https://media.discordapp.net",
    "https://images-ext-1.discordapp.net",
    "https://images-ext-2.discordapp.net",
)


class Downloader:
    def __init__(
        self, origins: Iterable[str] = (), *, seconds: float = 10, concurrency: int = 8
    ) -> None:
        """Allow `origins` besides Discord's. `seconds` includes the wait for a connection."""
        self._origins = {_origin(URL(origin)) for origin in (*DISCORD_ORIGINS, *origins)}
        self._seconds = seconds
        self._slots = asyncio.Semaphore(concurrency)
        self._session: aiohttp.ClientSession | None = None
        self._closed = False

    def allows(self, url: str) -> bool:
        try:
            address = URL(url)
            return _origin(address) in self._origins and "@" not in address.raw_authority
        except ValueError:
            return False

    async def fetch(self, url: str, max_bytes: int) -> bytes | None:
        """Return the whole file, or None if it is elsewhere, gone, too large or too slow."""
        if not self.allows(url):
            return None
        try:
            async with asyncio.timeout(self._seconds), self._slots:
                return None if self._closed else await self._get(url, max_bytes)
        except (aiohttp.ClientError, TimeoutError):
            return None

    async def close(self) -> None:
        self._closed = True
        if self._session:
            await self._session.close()

    async def _get(self, url: str, max_bytes: int) -> bytes | None:
        self._session = self._session or aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar())
        async with self._session.get(url, allow_redirects=False) as response:
            if response.status != 200 or (response.content_length or 0) > max_bytes:
                return None
            body = bytearray()
            async for chunk in response.content.iter_chunked(2**16):
                body += chunk
                if len(body) > max_bytes:
                    return None
            return bytes(body)


def _origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.raw_host, url.port
