"""Loading into a host bot whose own cogs and commands are in the way."""

import discord
import pytest
from discord import app_commands
from discord.ext import commands

from dechaff.store.database import Database


@pytest.fixture
async def host(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text("ocr = false\n")
    monkeypatch.setenv("DECHAFF_CONFIG", str(tmp_path / "config.toml"))
    anywhere = app_commands.AppInstallationType(guild=True, user=True)
    async with commands.Bot("!", intents=discord.Intents.none(), allowed_installs=anywhere) as bot:
        yield bot


async def callback(interaction: discord.Interaction, message: discord.Message):
    raise NotImplementedError


async def test_a_hosts_own_menus_do_not_keep_it_from_loading(host, caplog):
    for name in ("Why?", "Quote", "Translate"):
        host.tree.add_command(app_commands.ContextMenu(name=name, callback=callback))
    await host.load_extension("dechaff.cogs")
    assert caplog.text.count("Left out the menu") >= 1
    ours = [one for one in host.tree.get_commands() if one.module.startswith("dechaff")]
    assert {"dechaff", "Mark unwanted"} <= {one.name for one in ours}
    for payload in (one.to_dict(host.tree) for one in ours):
        assert payload["integration_types"] == payload["contexts"] == [0]


@pytest.mark.parametrize("clash", ["cog", "command"])
async def test_a_failed_load_leaves_nothing_behind(host, monkeypatch, clash):
    closed, close = [], Database.close
    monkeypatch.setattr(Database, "close", lambda db: closed.append(db) or close(db))
    if clash == "cog":
        await host.add_cog(type("dechaff", (commands.Cog,), {})())
    else:
        host.tree.add_command(app_commands.Group(name="dechaff", description="The host's"))
    before = dict(host.cogs), host.tree.get_commands()
    with pytest.raises(commands.ExtensionFailed):
        await host.load_extension("dechaff.cogs")
    assert (dict(host.cogs), host.tree.get_commands(), len(closed)) == (*before, 1)
