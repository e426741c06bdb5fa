from dechaff.service.changes import changing
from tests.cogs.panels import choose, in_force, permit
from tests.cogs.scene import said
from tests.cogs.teaching import controls, run, vault


async def test_the_panel_sets_a_server_up_across_a_restart(scene):
    await scene.configure("")
    cards, helpers = vault(scene), scene.guild.create_role("Helpers")
    panel = await run(scene, "setup", scene.admin)
    await scene.restart()
    panel = await choose(scene.admin, panel, "log_channel", cards)
    panel = await choose(scene.admin, panel, "moderator_role", helpers)
    panel = await choose(scene.admin, panel, "mode", "enforce")
    assert "Ready" in said(panel)
    preview = await choose(scene.admin, panel, "level", "strict")
    assert (await in_force(scene)).level == "balanced"
    panel = await scene.press("Back", scene.admin, await scene.press("Apply", scene.admin, preview))

    settings = await in_force(scene)
    assert (settings.log_channel, settings.moderator_role) == (cards.id, helpers.id)
    assert (settings.mode, settings.level) == ("enforce", "strict")
    options = [option for control in controls(panel) for option in control.get("options", ())]
    assert [option["value"] for option in options if option["default"]] == ["enforce", "strict"]
    assert "Status" in said(await run(scene, "status", scene.member("helper", roles=[helpers])))


async def test_options_apply_at_once_and_are_undone_together(scene):
    before, cards = await in_force(scene), vault(scene)
    options = {"log_channel": cards, "moderator_role": scene.mod_role, "mode": "watch"}
    done = await run(scene, "setup", scene.admin, **options)
    settings = await in_force(scene)
    assert (settings.log_channel, settings.mode) == (cards.id, "watch")
    assert settings.moderator_role == scene.mod_role.id
    assert "Undone" in said(await scene.press("Undo", scene.admin, done))
    assert await in_force(scene) == before


async def test_mode_and_moderator_role_need_manage_server_by_every_route(scene):
    before, panel = await in_force(scene), await run(scene, "setup")
    for refused in (
        await run(scene, "setup", mode="watch", log_channel=scene.general),
        await run(scene, "setup", moderator_role=scene.mod_role),
        await choose(scene.mod, panel, "mode", "watch"),
        await choose(scene.mod, panel, "moderator_role", scene.mod_role),
        await run(scene, "set", setting="mode", value="watch", channel=scene.general),
    ):
        assert "needs the Manage Server permission" in said(refused)
    assert await in_force(scene, scene.general) == before
    await run(scene, "setup", scene.admin, mode="watch")
    assert "Manage Server" in said(await run(scene, "unset", setting="mode"))
    assert (await in_force(scene)).mode == "watch"


async def test_slips_are_refused_with_their_cause(scene):
    before = await in_force(scene)
    permit(scene, scene.general, scene.guild.default_role, embed_links=False)
    assert "Embed Links" in said(await run(scene, "setup", log_channel=scene.general))
    hidden = await run(scene, "set", setting="log_channel", value=str(vault(scene).id))
    assert "cannot see" in said(hidden)
    everyone = await run(scene, "setup", scene.admin, moderator_role=scene.guild.default_role)
    assert "That role is everyone" in said(everyone)
    assert await in_force(scene) == before


async def test_moving_the_log_is_announced_in_the_old_one(scene):
    await run(scene, "setup", log_channel=scene.general)
    [notice] = scene.texts(scene.log)
    assert scene.mod.mention in notice
    assert scene.general.mention in notice


async def test_choosing_a_mode_releases_the_brake_and_undo_puts_it_back(scene):
    async with changing(scene.desk.servers, scene.guild.id, None) as change:
        await change.brake()
    assert "The brake is on" in said(await run(scene, "status"))
    done = await choose(scene.admin, await run(scene, "setup", scene.admin), "mode", "enforce")
    assert (await in_force(scene)).mode == "enforce"
    await scene.press("Undo", scene.admin, done)
    assert (await in_force(scene)).mode == "watch"


async def test_members_are_refused_every_settings_command(scene):
    commands = {
        **{name: {} for name in ("setup", "status", "pause", "resume", "stats")},
        "set": {"setting": "level", "value": "strict"},
        "unset": {"setting": "level"},
        "allow": {"category": "spam", "channel": scene.general},
    }
    for name, options in commands.items():
        assert "for moderators" in said(await run(scene, name, scene.stranger, **options))
    assert not (await scene.server()).overrides
