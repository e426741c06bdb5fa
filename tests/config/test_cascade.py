import itertools

import pytest

from dechaff.config import SETTING_KEYS, Source, parse_setting, resolve, setting_key
from dechaff.core.errors import DechaffError
from dechaff.core.link_check import link_signal
from dechaff.core.links import LinkRules
from dechaff.core.reading import read
from dechaff.core.settings import Moderation

TABLES = {None: "defaults", 0: "guilds.1", 10: "guilds.1.channels.10", 20: "guilds.1.channels.20"}
WEAKEST_FIRST = [Source("file", None)] + [
    Source(origin, scope) for scope in (0, 10, 20) for origin in ("file", "discord")
]


def test_the_narrowest_scope_wins_and_then_discord(load):
    for pair in itertools.combinations(WEAKEST_FIRST, 2):
        text, overrides = "", {}
        for days, (origin, scope) in enumerate(pair, 1):
            if origin == "file":
                text += f"[{TABLES[scope]}]\nstrike_days = {days}\n"
            else:
                overrides[scope] = {"strike_days": days}
        settings, sources = resolve(load(text), 1, [10, 20, 30], overrides)
        assert (settings.strike_days, sources["strike_days"]) == (2, pair[1])
        assert sources["mode"] == Source("default", None)


def test_other_servers_and_channels_are_untouched(load):
    config = load('[guilds.1]\nmode = "enforce"\n[guilds.2.channels.5]\nexempt = true')
    assert resolve(config, 2, [6], {5: {"paused": True}}).settings == Moderation()


def test_category_rules_merge_field_by_field(load):
    config = load("[defaults.categories.abuse]\nflag_margin = 3")
    overrides = {5: {"categories.abuse.delete_margin": 8, "categories.spam.flag_margin": 1}}
    settings, sources = resolve(config, 1, [5], overrides)
    assert dict(settings.categories["abuse"]) == {
        "flag_margin": 3,
        "delete_margin": 8,
        "strongest_action": "flag",
    }
    assert settings.categories["spam"].strongest_action == "delete"
    assert sources["categories.abuse.strongest_action"].origin == "default"
    assert sources["categories.abuse.delete_margin"] == Source("discord", 5)
    assert resolve(load(""), 1, [], {}).settings.categories["abuse"].flag_margin is None


def test_margins_from_two_scopes_may_cross(load):
    config = load("[defaults]\ndelete_margin = 2")
    settings = resolve(config, 1, [], {0: {"flag_margin": 5}}).settings
    assert (settings.flag_margin, settings.delete_margin) == (5, 2)


def test_a_stored_value_that_is_no_longer_valid_is_passed_over(load):
    stored = {"mode": "ban", "gone": 1, "blocked_domains_file": __file__, "paused": True}
    assert resolve(load(""), 1, [], {0: stored}).settings == Moderation(paused=True)


def test_a_list_file_is_shared_and_a_server_only_adds_to_it(load, tmp_path):
    (tmp_path / "hosts").write_text("listed.example\n")
    config = load(
        '[defaults]\nblocked_domains_file = "hosts"\n[guilds.2]\nblocked_domains_file = "hosts"\n'
        '[guilds.3]\nblocked_domains_file = ""'
    )
    one, two, three = (resolve(config, guild, [], {}).settings for guild in (1, 2, 3))
    assert one.blocked_domains is two.blocked_domains
    assert not three.blocked_domains

    settings = resolve(config, 1, [], {0: {"blocked_domains": ["own.example"]}}).settings
    assert settings.blocked_domains == {"listed.example", "own.example"}
    rules = LinkRules.of(settings)
    links = [read(f"https://{name}.example/", rules) for name in ("listed", "own", "other")]
    assert [bool(link_signal(link, rules)) for link in links] == [True, True, False]


@pytest.mark.parametrize(
    ("key", "typed", "stored"),
    [
        ("mode", " Enforce ", "enforce"),
        ("paused", "Yes", True),
        ("log_channel", "<#123456789012345678>", 123456789012345678),
        ("log_channel", "none", None),
        ("flag_margin", "-2.5", -2.5),
        ("exempt_roles", "<@&2><@&1>，3", [1, 2, 3]),
        ("exempt_roles", "None", []),
        ("strike_ladder", "[0, 60 10]", [0, 60, 10]),
        ("blocked_domains", "https://Bad.example/, *.b.example", ["b.example", "bad.example"]),
        ("allowed_invites", "discord.gg/AbC https://discord.com/invite/ours?x=1", ["AbC", "ours"]),
        ("Categories.Spam.strongest_action", "ALLOW", "allow"),
    ],
)
def test_a_typed_value_is_stored_as_json_and_takes_effect(load, key, typed, stored):
    assert parse_setting(key, typed) == stored
    sources = resolve(load(""), 1, [], {0: {setting_key(key): stored}}).sources
    assert sources[key.lower()] == Source("discord", 0)


@pytest.mark.parametrize(
    ("key", "typed", "hint"),
    [
        ("mdoe", "watch", "did you mean mode"),
        ("mode", "enforec", "did you mean enforce"),
        ("database", "a.db", "config file"),
        ("learn_from_members", "true", "config file"),
        ("blocked_domains_file", "hosts", "config file"),
        ("categories.spam", "allow", "strongest_action"),
        ("categories.normal.flag_margin", "1", "always allowed"),
        ("log_channel", "<@&1>", "Copy ID"),
        ("flag_margin", "nan", "finite"),
        ("burst_timeout_minutes", "50000", "40320"),
        ("allowed_invites", "https://example.com/x", "no invite"),
        ("blocked_domains", "a" * 7000, "at most"),
    ],
)
def test_a_wrong_value_gets_a_suggestion(key, typed, hint):
    with pytest.raises(DechaffError, match=hint):
        parse_setting(key, typed)


def test_whatever_is_accepted_for_any_key_takes_effect(load):
    config = load("")
    for key, typed in itertools.product(SETTING_KEYS, ["", "0", "1", "3 4", "off", "é", "9" * 30]):
        try:
            stored = parse_setting(key, typed)
        except DechaffError as error:
            assert str(error).startswith(key)
        else:
            assert resolve(config, 1, [], {0: {key: stored}}).sources[key].origin == "discord"
