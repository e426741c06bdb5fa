import builtins
import re
import sys
import tempfile

import pytest

from dechaff.demo import scene, screen, show

ODDITY = "the purple walrus society convenes beneath seven copper lanterns every equinox"


@pytest.fixture(autouse=True)
def roomy_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr("dechaff.cogs.board.GATHER_SECONDS", 0.02)


def fates(output):
    return re.findall(r"  (allowed|flagged|deleted)$", output, re.MULTILINE)


def test_the_scene_spares_chat_removes_spam_learns_and_leaves_nothing(
    dechaff, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    code, out, err = dechaff("demo")
    assert (code, err) == (0, "")
    chat, spam, lessons = map(fates, re.split(r"\n\d\. ", out)[1:])
    assert chat == ["allowed"] * len(scene.CHAT)
    assert spam == ["deleted", "deleted"]
    assert [fate == "allowed" for fate in lessons] == [True, False, True, False]
    assert "[Confirm]" in out
    assert list(tmp_path.iterdir()) == []


def test_a_config_is_honoured_and_its_database_untouched(dechaff, tmp_path):
    (tmp_path / "real.db").write_text("not to be opened")
    (tmp_path / "mine.toml").write_text('database = "real.db"\n[defaults]\nmode = "watch"\n')
    code, out, _ = dechaff("demo", "--config", "mine.toml")
    assert code == 0
    assert "Would delete" in out
    assert "deleted" not in fates(out)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["mine.toml", "real.db"]
    assert (tmp_path / "real.db").read_text() == "not to be opened"


def test_a_missing_extra_or_a_bad_config_gets_one_message(dechaff, tmp_path, monkeypatch):
    (tmp_path / "bad.toml").write_text("databse = 1")
    code, out, err = dechaff("demo", "--config", "bad.toml")
    assert (code, out, "databse" in err) == (1, "", True)
    monkeypatch.setitem(sys.modules, "simcord", None)
    code, out, err = dechaff("demo")
    assert (code, out, "[demo]" in err) == (1, "", True)


def test_at_a_terminal_one_can_post_teach_and_reverse(monkeypatch, capsys):
    typed = [
        ODDITY,
        f"/teach spam {ODDITY}",
        ODDITY,
        "/press not spam",
        ODDITY,
        "/press nothing",
        "/lessons",
        "/press 1.",
        f"/forget {ODDITY}",
        "/test \x1b[2Jhello",
        "/teach",
        "x" * 2001,
        "",
    ]

    def answer(_prompt):
        if not typed:
            raise EOFError
        return typed.pop(0)

    monkeypatch.setattr(builtins, "input", answer)
    monkeypatch.setattr(screen.Screen, "_pause", lambda *_: None)
    show.run(None, interactive=True)
    out = capsys.readouterr().out.partition("Your turn")[2]
    assert fates(out) == ["allowed", "deleted", "allowed"]
    for said in (
        "Put back",
        "has that button",
        "[Forget]",
        "Lessons forgotten: 1",
        "Margin",
        "2,000",
    ):
        assert said in out
    assert "\x1b" not in out
