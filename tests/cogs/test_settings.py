import asyncio

import pytest

from dechaff.cogs.setting_words import PLAIN_KEYS
from dechaff.config import SETTING_KEYS
from dechaff.service import settings
from tests.cogs.panels import choose, in_force
from tests.cogs.scene import said
from tests.cogs.teaching import labels, run, store, suggested, vault

BLOCKING = 'mode = "enforce"\nblocked_domains = ["bad.example"]'
BLOCKED = "see https://bad.example/x"


def change(scene, setting, value, actor=None, **options):
    return run(scene, "set", actor or scene.admin, setting=setting, value=value, **options)


async def values(scene, command, option, typed, **filled):
    found = await scene.mod.autocomplete(
        scene.general, f"dechaff {command}", option, typed, **filled
    )
    return {choice["name"]: choice["value"] for choice in found}


async def test_every_setting_can_be_found_and_shown(scene):
    assert set(PLAIN_KEYS) == set(SETTING_KEYS)
    for key in (*SETTING_KEYS, "categories.scam.strongest_action", "categories.scam.flag_margin"):
        found = await suggested(scene, "set", "setting", key)
        [label] = [label for label, value in found.items() if value == key]
        assert f"{label}: **" in said(await run(scene, "set", setting=label))
    assert not await suggested(scene, "set", "setting", actor=scene.stranger)


async def test_the_narrowest_scope_wins_and_clearing_lets_the_wider_through(scene):
    area = scene.guild.create_category("Market")
    jobs = scene.guild.create_text_channel("jobs", category=area)
    await change(scene, "strike_days", "3", channel=jobs)
    await change(scene, "strike_days", "2", channel=area)
    done = said(await change(scene, "strike_days", "1"))
    assert "Before: 30" in done
    assert f"keep a value of their own: {area.mention}, {jobs.mention}" in done
    for days, channel in ((3, {"channel": jobs}), (2, {"channel": area}), (1, {})):
        assert (await in_force(scene, jobs)).strike_days == days
        await run(scene, "unset", scene.admin, setting="strike_days", **channel)
    assert (await in_force(scene, jobs)).strike_days == 30


async def test_clearing_what_is_not_set_says_where_it_is(scene):
    await change(scene, "mode", "watch", channel=scene.general)
    assert next(iter((await suggested(scene, "unset", "setting")).values())) == "mode"
    text = said(await run(scene, "unset", scene.admin, setting="mode"))
    assert "config file, for the whole server" in text
    assert f"It is set for: {scene.general.mention}" in text


async def test_a_list_grows_and_shrinks_without_swallowing_its_file(scene, tmp_path):
    (tmp_path / "hosts.txt").write_text("filed.example\n")
    await scene.configure(f'{BLOCKING}\nblocked_domains_file = "hosts.txt"')
    added = await change(scene, "blocked_domains", "https://Worse.example/", scene.mod)
    assert "Added: `worse.example`" in said(added)
    held = await values(scene, "unset", "entry", "", setting="blocked_domains")
    assert list(held) == ["bad.example", "worse.example"]
    await run(scene, "unset", setting="blocked_domains", entry="bad.example")
    assert set((await in_force(scene)).blocked_domains) == {"filed.example", "worse.example"}
    filed = await run(scene, "unset", setting="blocked_domains", entry="filed.example")
    assert "list file" in said(filed)
    await change(scene, "blocked_domains", "none")
    assert set((await in_force(scene)).blocked_domains) == {"filed.example"}


async def test_channels_and_roles_need_no_id(scene):
    hidden, (first, second) = vault(scene), scene.channels(2)
    offered = await values(scene, "set", "value", "", setting="trap_channels")
    assert offered["#room-0"] == str(first.id)
    assert str(hidden.id) not in offered.values()
    await change(scene, "trap_channels", offered["#room-0"])
    await change(scene, "exempt_roles", "mods")
    assert (await in_force(scene)).exempt_roles == {scene.mod_role.id}

    async def panel():
        return await run(scene, "set", scene.admin, setting="trap_channels")

    await choose(scene.admin, await panel(), "set", second)
    assert (await in_force(scene)).trap_channels == {first.id, second.id}
    scene.env.backend.delete_channel(first.id)
    await choose(scene.admin, await panel(), "unset", str(first.id))
    assert (await in_force(scene)).trap_channels == {second.id}
    await scene.press("Reset", scene.admin, await panel())
    assert not (await in_force(scene)).trap_channels


async def test_a_switch_is_set_by_picker_or_by_its_label(scene):
    await choose(
        scene.admin, await run(scene, "set", scene.admin, setting="bursts"), "set", "false"
    )
    assert not (await in_force(scene)).bursts
    await change(scene, "notice", "By direct message")
    assert (await in_force(scene)).notice == "dm"


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [
        ("levle", "strict", "did you mean level"),
        ("level", "harsh", "relaxed"),
        ("learn_from_members", "true", "config file"),
        ("flag_margin", "nan", "finite"),
        ("flag_margin", "50", "must not be above"),
        ("keep_days", "soon", "use a number"),
        ("blocked_domains", "example.com/page", "not just a domain"),
        ("blocked_domains", " ".join(f"{n}.a" for n in range(1001)), "at most 1000 entries"),
        ("trap_channels", "12345", "no such channel"),
        ("trap_channels", "nowhere", "Pick it from the list"),
        ("exempt_roles", "12345", "no such role"),
        ("categories.spma.flag_margin", "3", "no such category"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_bad_value_names_its_cause_and_changes_nothing(scene, setting, value, cause):
    await scene.configure("delete_margin = 20")
    assert cause in said(await change(scene, setting, value))
    assert not (await scene.server()).overrides


async def test_a_moderator_cannot_switch_protection_off_or_gain_powers(scene):
    area = scene.guild.create_category("All")
    for setting, value in {
        "exempt": "true",
        "exempt_roles": "Mods",
        "exempt_channels": "general",
        "trap_channels": "general",
        "categories.scam.strongest_action": "allow",
        "flag_margin": "9999",
        "delete_margin": "-9999",
        "strike_ladder": "40000",
        "notice": "dm",
        "keep_days": "0.001",
        "brake": "false",
        "bursts": "false",
    }.items():
        for scope in ({}, {"channel": area}):
            assert "Manage Server" in said(await change(scene, setting, value, scene.mod, **scope))
    assert not (await scene.server()).overrides
    await change(scene, "exempt", "true", scene.mod, channel=scene.general)
    assert (await in_force(scene, scene.general)).exempt
    assert scene.mod.mention in scene.texts(scene.log)[0]


async def test_undo_checks_authority_again_and_spares_a_later_change(scene):
    first = await change(scene, "strike_days", "1")
    second = await change(scene, "strike_days", "2")
    assert "changed again since" in said(await scene.press("Undo", scene.admin, first))
    backend, demoted = scene.env.backend, {"permissions": 1 << 13}  # Manage Messages
    backend.edit_role(scene.guild.id, scene.admin_role.id, demoted)
    assert "Manage Server" in said(await scene.press("Undo", scene.admin, second))
    assert (await in_force(scene)).strike_days == 2


async def test_of_two_additions_at_once_none_is_silently_lost(scene):
    servers, server = scene.desk.servers, await scene.server()
    done = await asyncio.gather(
        *(
            settings.change(servers, server, scene.mod.id, 0, {"blocked_domains": [host]})
            for host in ("a.example", "b.example")
        )
    )
    assert [bool(change_id) for change_id in done] == [True, False]
    assert (await in_force(scene)).blocked_domains == {"a.example"}


async def test_a_category_is_allowed_in_one_channel_only(scene):
    advert = "hiring senior walrus wranglers for seven copper lanterns, apply in zanzibar today"
    [jobs] = scene.channels(1)
    posted = await scene.stranger.send(scene.general, advert)
    await scene.mod.context_menu(scene.general, "Mark unwanted", posted)
    category = (await scene.case()).case.label
    assert category in (await suggested(scene, "allow", "category")).values()
    done = await run(scene, "allow", category=category, channel=jobs)
    await scene.member("recruiter").send(jobs, advert)
    await scene.member("spammer").send(scene.general, advert)
    assert (scene.texts(jobs), scene.texts()) == ([advert], [])
    await scene.press("Undo", on=done)
    assert category not in (await in_force(scene, jobs)).categories
    assert "always allowed" in said(await run(scene, "allow", category="normal", channel=jobs))


async def test_the_longest_category_name_fits_every_control(scene):
    name, key = "x" * 32, f"categories.{'x' * 32}."
    await store(scene, ["some example"], name)
    here = {"channel": scene.general}
    preview = await change(scene, key + "delete_margin", "-1.23456789e+100", **here)
    await scene.press("Apply", scene.admin, preview)
    await run(scene, "allow", category=name, **here)
    assert labels(await run(scene, "set", setting=key + "strongest_action", **here)) == ["Reset"]
    assert (await in_force(scene, scene.general)).categories[name].delete_margin == -1.23457e100


async def test_pause_stops_everything_even_where_a_channel_says_otherwise(scene):
    await scene.configure(f"{BLOCKING}\nchannels.{scene.general.id}.paused = false")
    assert "Paused everywhere" in said(await run(scene, "pause"))
    assert "already paused" in said(await run(scene, "pause"))
    assert scene.mod.mention in scene.texts(scene.log)[0]
    await scene.restart()
    await scene.stranger.send(scene.general, BLOCKED)
    assert scene.texts() == [BLOCKED]
    assert "**Paused**" in said(await run(scene, "status", channel=scene.general))
    await run(scene, "resume")
    await scene.stranger.send(scene.general, BLOCKED + "y")
    assert scene.texts() == [BLOCKED]
    assert "not paused" in said(await run(scene, "resume"))


async def test_resume_outranks_the_file_and_names_channels_still_paused(scene):
    await scene.configure(f"paused = true\nchannels.{scene.log.id}.paused = true")
    assert scene.log.mention in said(await run(scene, "resume"))
    assert not (await in_force(scene, scene.general)).paused
    await scene.press("Undo", on=await run(scene, "pause"))
    assert not (await in_force(scene, scene.general)).paused
