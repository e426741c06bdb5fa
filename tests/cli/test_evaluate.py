import json
import random

import pytest
from typer.testing import CliRunner

from dechaff.cli import app
from dechaff.core.errors import DechaffError

CHAT = "anyone up for a game tonight after dinner my cat slept through the whole film"
ADVERT = "claim free coins bonus winner cash prize deposit jackpot exclusive offer now"
HOSTILE = "my cat slept <script>alert(1)</script> \x1b[2J after dinner 今晚打游戏"


@pytest.fixture(autouse=True)
def messages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DECHAFF_CONFIG", raising=False)
    rng = random.Random(0)
    rows = [
        {"text": " ".join(rng.sample(words.split(), 7)), "label": label}
        for words, label in [(CHAT, "normal"), (ADVERT, "spam")] * 40
    ]
    rows += [
        rows[0],
        {"text": HOSTILE, "label": "spam"},
        {"text": "晚上一起吃饭", "label": "normal"},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))


def evaluate(*options, file="a.jsonl"):
    arguments = ["evaluate", file, "--no-starter", *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_counts_each_message_once():
    found = json.loads(evaluate("--json"))
    assert (found["setup"]["messages"], found["setup"]["repeats_dropped"]) == (82, 1)
    assert [sum(row.values()) for row in found["confusion"].values()] == [41, 41]
    assert found["overall"]["recall"] > 0.9
    assert found["overall"]["false_alarms"] == 0
    assert found["by_script"]["zh"]["normal"] == 1
    assert found["misses"][0]["text"] == HOSTILE


def test_a_mistake_comes_with_its_words(tmp_path):
    (tmp_path / "c.toml").write_text('[classifier]\nmethod = "multinomial"')
    found = json.loads(evaluate("--json", "--config", "c.toml"))
    assert dict(found["misses"][0]["words"])["dinner"] < 0


def test_methods_and_seeds():
    options = ("--json", "--method", "holdout", "--repeats", "3", "--test-size", "20")
    overall = json.loads(evaluate(*options))["overall"]
    assert overall["normal"] + overall["unwanted"] == 60
    first, again, other = (
        json.loads(evaluate("--json", "--method", "bootstrap", "--repeats", "2", "--seed", seed))
        for seed in "112"
    )
    assert first == again
    assert first["thresholds"] != other["thresholds"]


def test_the_config_applies(tmp_path):
    (tmp_path / "c.toml").write_text('[defaults.categories.spam]\nstrongest_action = "allow"')
    assert json.loads(evaluate("--json", "--config", "c.toml"))["overall"]["recall"] == 0


def test_a_messages_text_stays_text_in_the_terminal_and_the_page(tmp_path):
    printed = evaluate("--folds", "2", "--report", "r.html")
    assert all(title in printed for title in ("Confusion matrix", "By script", "Recommendation"))
    assert "\\x1b[2J" in printed
    assert "\x1b" not in printed
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 3
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "今晚打游戏" in page


def test_one_label_alone_leaves_the_other_figures_empty(tmp_path):
    (tmp_path / "chat.txt").write_text("hello there\ngood morning\nsee you\n")
    printed = evaluate("--label", "normal", "--json", "--report", "r.html", file="chat.txt")
    overall = json.loads(printed)["overall"]
    assert (overall["recall"], overall["false_alarms"]) == (None, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--folds", "90"], "there are 82"),
        (["--repeats", "3"], "--repeats is for --method holdout or bootstrap"),
        (["--method", "holdout", "--test-size", "82"], "nothing to teach"),
        (["--method", "holdout", "--test-size", "nan"], "nothing to teach"),
        (["--report", "a.jsonl"], "exists already"),
        (["--report", "absent/r.html"], "no folder"),
    ],
)
def test_a_mistake_is_named(options, cause):
    with pytest.raises(DechaffError, match=cause):
        evaluate(*options)
