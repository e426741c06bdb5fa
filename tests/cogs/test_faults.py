"""One fault costs one message at most, and a passing one costs none."""

import asyncio
import sys

import pytest
from sqlalchemy import update

from dechaff.service import filing, upkeep
from dechaff.store import guilds, tables, tallies
from dechaff.store.database import StoreUnavailable
from tests.cogs.scene import ODDITY, SCAM, said
from tests.cogs.teaching import mark, run


async def test_messages_wait_for_a_server_that_cannot_be_loaded_yet(scene, monkeypatch):
    servers, failures = scene.desk.servers, [StoreUnavailable("away")] * 2
    reload = servers.reload

    async def flaky_reload(server):
        if failures:
            raise failures.pop()
        await reload(server)

    monkeypatch.setattr(sys.modules["dechaff.cogs.outage"], "RETRY_SECONDS", 0.01)
    monkeypatch.setattr(servers, "reload", flaky_reload)
    servers.loaded.clear()
    await scene.at_once([(scene.stranger, scene.general, text) for text in (SCAM, "hello")])
    assert (scene.texts(), failures) == (["hello"], [])


async def test_a_finding_that_cannot_be_stored_takes_no_other_along(scene, monkeypatch, caplog):
    new_message = filing.new_message

    def choosy(case_id, post):
        if "poison" in post.text:
            raise ValueError
        return new_message(case_id, post)

    monkeypatch.setattr(filing, "new_message", choosy)
    texts = (SCAM, f"{SCAM} poison")
    await scene.at_once((scene.member(f"m{n}"), scene.general, t) for n, t in enumerate(texts))
    assert scene.texts() == [f"{SCAM} poison"]
    assert caplog.text.count("Could not store") == 1
    caplog.clear()


async def test_a_config_is_taken_up_once_the_list_that_it_names_is_there(scene):
    await scene.configure('mode = "enforce"\nblocked_domains_file = "hosts.txt"')
    assert "hosts.txt" in scene.desk.config.broken
    (scene.config_path.parent / "hosts.txt").write_text("walrus.example\n")
    await scene.pass_time(seconds=12)
    await scene.stranger.send(scene.general, "https://walrus.example")
    assert scene.texts() == []


@pytest.mark.parametrize(
    ("limit", "checks"), [("ALWAYS_LOADED", upkeep.IDLE_CHECKS), ("CROWDED", 1)]
)
async def test_an_idle_server_is_dropped_and_comes_back(scene, monkeypatch, limit, checks):
    monkeypatch.setattr(upkeep, limit, 0)
    await scene.stranger.send(scene.general, "hello")
    for _ in range(checks + 1):
        await scene.pass_time(seconds=31)
    assert not scene.desk.servers.loaded
    await scene.stranger.send(scene.general, SCAM)
    assert scene.texts() == ["hello"]


@pytest.mark.parametrize("damaged", [b"", b"\x01\x02", b"\xff" * 40])
async def test_a_damaged_fingerprint_costs_only_itself(scene, damaged):
    await mark(scene)
    async with scene.desk.servers.db.write() as db:
        await db.execute(update(tables.marks).values(fingerprint=damaged))
    await scene.restart()
    await scene.regular("ada").send(scene.general, ODDITY)
    await scene.stranger.send(scene.general, SCAM)
    assert scene.texts() == [ODDITY]


async def test_the_log_outlives_a_kind_of_change_that_it_does_not_know(scene):
    await run(scene, "teach", text=ODDITY, category="spam")
    async with scene.desk.servers.db.write() as db:
        await guilds.log_change(db, scene.guild.id, 1.0, None, "novelty")
        await guilds.log_change(db, scene.guild.id, 2.0, None, "sanction", sanction="kick")
    page = said(await run(scene, "log"))
    assert all(part in page for part in ("Taught a lesson", "novelty", "sanction"))


async def test_counts_stored_twice_at_once_count_once(scene):
    servers = scene.desk.servers
    await scene.stranger.send(scene.general, "hello")
    await asyncio.gather(upkeep.store_counts(servers), upkeep.store_counts(servers))
    async with servers.db.read() as db:
        assert list((await tallies.screened(db, scene.guild.id, 0)).values()) == [1]
