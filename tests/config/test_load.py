import random
from pathlib import Path

import pytest

from dechaff.config import find_config, load_config, resolve
from dechaff.core.errors import DechaffError


def test_the_config_is_found_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DECHAFF_CONFIG", raising=False)
    assert find_config() is None
    Path("config.toml").touch()
    assert find_config() == Path("config.toml")
    monkeypatch.setenv("DECHAFF_CONFIG", "named.toml")
    assert find_config() == Path("named.toml")
    assert find_config(Path("given.toml")) == Path("given.toml")


def test_without_a_file_the_defaults_are_safe():
    config = load_config(None)
    assert resolve(config, 1, [], {}).settings.mode == "watch"
    assert (config.learn_from_members, config.metrics.enabled, config.files) == (False, False, ())
    assert config.metrics.host == "127.0.0.1"


@pytest.mark.parametrize("written", ["data/a.db", "sqlite:///data/a.db"])
def test_a_relative_database_is_beside_the_file(load, tmp_path, written):
    assert load(f'database = "{written}"').database == str(tmp_path / "data/a.db")
    assert load("").database == str(tmp_path / "dechaff.db")


def test_a_password_is_never_shown(load):
    config = load('database = "postgres://me:hunter2@db.example/bot"')
    assert config.database == "postgresql://me:hunter2@db.example/bot"
    assert "hunter2" not in repr(config)
    for text in ('database = "mysql://me:hunter2@db/x"', 'token = "hunter2"', "database = hunter2"):
        with pytest.raises(DechaffError) as error:
            load(text)
        assert "hunter2" not in str(error.value)


def test_bom_crlf_and_letter_case_change_nothing(load):
    clean = (
        'learn_from_members = true\n[defaults]\nmode = "enforce"\n'
        '[defaults.categories.spam]\nstrongest_action = "flag"\n'
        '[classifier]\nmethod = "multinomial"\nprior = "uniform"\n'
    )
    assert load("\ufeff" + clean.upper().replace("\n", "\r\n")) == load(clean)


def test_every_mistake_is_reported_at_once_with_its_key_and_a_suggestion(load):
    with pytest.raises(DechaffError) as error:
        load("""
            mode = "watch"
            token = "x"
            files = []
            [classifier]
            alhpa = 2
            prior = { spam = -1 }
            [defaults]
            database = "a.db"
            level = "stirct"
            flag_margin = 9
            delete_margin = 1
            keep_days = true
            brake = true
            BRAKE = false
            blocked_domains = "bad.example"
            [defaults.categories.normal]
            [guilds.general]
            [guilds.1]
            log_channel = "#log"
            moderator_role = true
            [guilds.1.channels.2]
            blocked_domains_file = "missing.txt"
            exmept = true
        """)
    found = dict(line.strip().split(": ", 1) for line in str(error.value).splitlines()[1:])
    expected = {
        "mode": "under [defaults]",
        "token": "DISCORD_TOKEN",
        "files": "unknown key",
        "classifier.alhpa": "did you mean alpha?",
        "classifier.prior": "greater than 0",
        "defaults.database": "top of the file",
        "defaults.level": "did you mean strict?",
        "defaults": "must not be above delete_margin",
        "defaults.keep_days": "number",
        "defaults.brake": "given twice",
        "defaults.blocked_domains": "square brackets",
        "defaults.categories.normal": "always allowed",
        "guilds.general": "Copy ID",
        "guilds.1.log_channel": "Copy ID",
        "guilds.1.moderator_role": "Copy ID",
        "guilds.1.channels.2.blocked_domains_file": "missing.txt",
        "guilds.1.channels.2.exmept": "did you mean exempt?",
    }
    assert found.keys() == expected.keys()
    assert [key for key, hint in expected.items() if hint not in found[key]] == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "No such file"),
        (b"[defaults]\nmode = watch", "line 2"),
        ("ocr = true".encode("utf-16"), "UTF-8"),
        (b"a = " + b"[" * 5000, "nested"),
    ],
    ids=["missing", "unquoted", "utf-16", "deep"],
)
def test_an_unreadable_file_names_the_cause(tmp_path, data, cause):
    if data:
        (tmp_path / "c.toml").write_bytes(data)
    with pytest.raises(DechaffError, match=cause):
        load_config(tmp_path / "c.toml")


def test_lists_come_from_plain_and_hosts_files(load, tmp_path):
    (tmp_path / "hosts").write_bytes(
        "\ufeff# a comment\r\n127.0.0.1 localhost\r\n::1 ip6-localhost\r\n0.0.0.0 0.0.0.0\r\n\r\n"
        "127.0.0.1 localhost.localdomain\r\n"
        "0.0.0.0 A.example b.example # why\r\n*.c.example\r\nhttps://www.d.example/\r\n"
        "bücher.example\r\n".encode()
    )
    (tmp_path / "invites").write_text("https://discord.gg/AbC\nours\n")
    config = load('[defaults]\nblocked_domains_file = "hosts"\nallowed_invites_file = "invites"')
    settings = resolve(config, 1, [], {}).settings
    names = ("a", "b", "c", "d", "xn--bcher-kva")
    assert settings.blocked_domains == {f"{name}.example" for name in names}
    assert settings.allowed_invites == {"AbC", "ours"}
    assert set(config.files) == {tmp_path / name for name in ("config.toml", "hosts", "invites")}


@pytest.mark.parametrize("entry", ["Bad domains", "github.com/someone", "a@b.example", "||a^"])
def test_a_wrong_entry_names_its_line(load, tmp_path, entry):
    (tmp_path / "hosts").write_text(f"fine.example\n{entry}\n")
    with pytest.raises(DechaffError, match="hosts, line 2"):
        load('[defaults]\nblocked_domains_file = "hosts"')


def test_any_table_loads_or_is_refused_clearly(load):
    chance = random.Random(1)
    names = (
        "database defaults guilds 1 channels categories spam mode level classifier prior metrics "
        "port flag_margin exempt_roles blocked_domains blocked_domains_file stop_words_file x"
    )
    keys = names.split()
    paths = ["", "defaults.", "classifier.", "guilds.1.", "guilds.1.channels.1.categories.spam."]
    values = r'1 -1 nan true "" "Watch" "~nobody-here/x" "\u0000" [] [0,"A"] [{A=1}] {} 2020-01-01'
    loaded = 0
    for _ in range(500):
        lines = [
            f"{chance.choice(paths)}{'.'.join(chance.choices(keys, k=chance.randint(1, 2)))} = "
            f"{chance.choice(values.split())}"
            for _ in range(chance.randint(1, 3))
        ]
        try:
            config = load("\n".join(lines))
        except DechaffError as error:
            assert "config.toml" in str(error)
        else:
            assert resolve(config, 1, [1], {}).settings.mode == "watch"
            loaded += 1
    assert loaded
