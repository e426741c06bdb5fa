import pytest
import simcord

from dechaff.media import Downloader
from tests.cogs.scene import Host, Scene


@pytest.fixture
async def env(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("ocr = false\n")
    monkeypatch.setenv("DECHAFF_CONFIG", str(tmp_path / "config.toml"))
    env = simcord.Env(Host(), settle_timeout=45)

    async def fetch(_self, url, max_bytes):
        data = env.backend.cdn.get(url)
        return data if data is not None and len(data) <= max_bytes else None

    monkeypatch.setattr(Downloader, "fetch", fetch)
    await env.start()
    yield env
    await env.bot.unload_extension("dechaff.cogs")
    await env.shutdown()
    env.raise_errors()


@pytest.fixture
async def scene(env, tmp_path, caplog):
    """A server in enforce mode, with a log channel."""
    scene = Scene(env, tmp_path / "config.toml")
    await scene.configure()
    yield scene
    # The bot outlives its own faults, so they show only in its log.
    assert not [record.exc_info for record in caplog.get_records("call") if record.exc_info]
