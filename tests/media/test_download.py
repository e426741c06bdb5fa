import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Loopback

from dechaff.media import Downloader


@pytest.fixture
async def host():
    asked = []

    async def serve(request):
        asked.append(request.path)
        if request.path == "/moved":
            raise web.HTTPFound("/file")
        if request.path == "/file":
            return web.Response(body=b"x" * 100)
        if request.path == "/gone":
            raise web.HTTPNotFound
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b"x" * (1 if request.path == "/slow" else 10_000))
            await asyncio.sleep(0.02)

    app = web.Application()
    app.router.add_get("/{name}", serve)
    async with Loopback(app) as server:
        yield str(server.make_url("")), asked


@pytest.mark.parametrize(
    ("path", "max_bytes", "body"),
    [
        ("/file", 100, b"x" * 100),
        ("/file", 99, None),
        ("/endless", 20_000, None),
        ("/slow", 20_000, None),
        ("/moved", 100, None),
        ("/gone", 100, None),
    ],
)
async def test_only_a_whole_small_prompt_file_is_returned(host, path, max_bytes, body):
    origin, asked = host
    downloader = Downloader([origin], seconds=0.3 if path == "/slow" else 60)
    assert await downloader.fetch(origin + path, max_bytes) == body
    await downloader.close()
    assert await downloader.fetch(origin + "/file", 100) is None
    assert asked == [path]


async def test_another_host_is_never_asked(host):
    origin, asked = host
    assert await Downloader().fetch(origin + "/file", 100) is None
    assert asked == []


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://cdn.discordapp.com/attachments/1/2/a.png?ex=1", True),
        ("https://images-ext-1.discordapp.net/external/a/https/site.example/a.png", True),
        ("http://cdn.discordapp.com/a.png", False),
        ("https://cdn.discordapp.com:8443/a.png", False),
        ("https://cdn.discordapp.com.site.example/a.png", False),
        ("https://cdn.discordapp.com@site.example/a.png", False),
        ("https://site.example\\@cdn.discordapp.com/a.png", False),
        ("https://[broken", False),
        ("attachment://a.png", False),
        ("", False),
    ],
)
def test_which_addresses_are_discords(url, allowed):
    assert Downloader().allows(url) == allowed
