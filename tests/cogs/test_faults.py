"""One fault costs one message at most, and a passing one costs none."""

import sys

from dechaff.service import filing, upkeep
from dechaff.store.database import StoreUnavailable
from tests.cogs.scene import SCAM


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


async def test_an_idle_server_is_dropped_and_comes_back(scene, monkeypatch):
    monkeypatch.setattr(upkeep, "ALWAYS_LOADED", 0)
    await scene.stranger.send(scene.general, "hello")
    for _ in range(upkeep.IDLE_CHECKS + 1):
        await scene.pass_time(seconds=31)
    assert not scene.desk.servers.loaded
    await scene.stranger.send(scene.general, SCAM)
    assert scene.texts() == ["hello"]
