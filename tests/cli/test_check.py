import json
import random
from pathlib import Path

import pytest

ADVERT = (
    "Cheap gold and rank boosting, message us today for a discount at https://gold.example/shop"
)
TEXTBOOK = '[classifier]\nstarter = false\nmethod = "multinomial"\n'


def write_rows(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


@pytest.fixture
def lessons(dechaff):
    Path("config.toml").write_text(TEXTBOOK)
    rows = [("stupid worthless garbage", "abuse"), ("love my dog 小狗", "normal")]
    return write_rows("lessons.jsonl", [{"text": text, "label": label} for text, label in rows])


def test_ordinary_chat_is_allowed_with_no_config_and_nothing_is_created(dechaff):
    assert dechaff("check", "hello").out.startswith("allow  hello\n")
    outcome = dechaff("check", "hello", "--guild", 1, "--json")
    assert [row["action"] for row in outcome.rows] == ["allow"]
    assert "no stored lessons" in outcome.err
    assert list(Path().iterdir()) == []


def test_json_has_one_object_for_each_row_in_order(dechaff, lessons):
    texts = ["stupid garbage", "", "love my 小狗", "stupid garbage"]
    file = write_rows("rows.jsonl", [{"text": text} for text in texts])
    rows = dechaff("check", "--file", file, "--lessons", lessons, "--json").rows
    assert [row["text"] for row in rows] == texts
    assert rows[0]["margin"] > rows[1]["margin"] > rows[2]["margin"]
    assert (rows[0]["category"], rows[2]["category"]) == ("abuse", "normal")
    assert {word for word, _ in rows[0]["words"]} == {"stupid", "garbage"}
    assert sum(rows[0]["percentages"].values()) == pytest.approx(100)
    assert rows[0] == rows[3]


def test_stored_lessons_judge_as_the_file_does_and_in_their_server_alone(dechaff, lessons):
    dechaff("teach", "--guild", 1, lessons)
    check = ("check", "stupid garbage", "--json")
    assert dechaff(*check, "--guild", 1).rows == dechaff(*check, "--lessons", lessons).rows
    assert dechaff(*check, "--guild", 2).rows[0]["margin"] == 0


def test_no_starter_leaves_no_evidence(dechaff):
    assert dechaff("check", "free nitro", "--json", "--no-starter").rows[0]["margin"] == 0


def test_a_servers_and_a_channels_settings_apply(dechaff):
    Path("other.toml").write_text(
        f'{TEXTBOOK}[guilds.1]\nblocked_domains = ["gold.example"]\n'
        "[guilds.1.channels.7]\nexempt = true"
    )
    table = f'text,channel\n"{ADVERT}",6\n"{ADVERT}",7\n'
    check = ("check", "--file", "-", "--json", "--config", "other.toml", "--guild")
    assert [row["action"] for row in dechaff(*check, 1, stdin=table).rows] == ["delete", "allow"]
    assert [row["action"] for row in dechaff(*check, 2, stdin=table).rows] == ["allow", "allow"]


def test_a_burst_takes_its_earlier_rows_with_it_in_any_order(dechaff):
    burst = [{"text": ADVERT, "author": "a", "second": n, "channel": f"c{n}"} for n in range(5)]
    rows = [*burst, {"text": "good morning", "author": "b", "second": 2.5, "channel": "c1"}]

    def actions(rows):
        outcome = dechaff("check", "--file", write_rows("r.jsonl", rows), "--json", "--no-starter")
        return [row["action"] for row in outcome.rows]

    assert actions(rows) == actions(rows[::-1])[::-1] == ["delete"] * 5 + ["allow"]
    assert actions([{"text": ADVERT, "channel": f"c{n}"} for n in range(5)]) == ["allow"] * 5


def test_a_row_alone_is_judged_the_same_with_an_author_and_a_time(dechaff):
    rng, words = random.Random(0), f"{ADVERT} who is up for a match tonight".split()
    rows = [{"text": " ".join(rng.sample(words, 6))} for _ in range(200)]
    timed = [row | {"author": f"a{n}", "second": 3600 * n} for n, row in enumerate(rows)]
    plain, replayed = (
        dechaff("check", "--file", write_rows("r.jsonl", each), "--json").rows
        for each in (rows, timed)
    )
    assert any(0 < row["margin"] < 0.5 for row in plain)
    assert [row["category"] for row in replayed] == [row["category"] for row in plain]


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_members_text_cannot_drive_the_terminal(dechaff, lessons, form):
    text = "stupid\x1b]0;title\x07\x9b2J\u202e\rdelete [bold]x[/bold]"
    out = dechaff("check", text, "--lessons", lessons, *form).out
    assert out.replace("\n", "").isprintable()
    assert "[bold]x[/bold]" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "either"),
        (("a", "--file", "b"), "either"),
        (("a", "--label", "spam"), "--lessons"),
        (("--file", "missing\x1b.csv"), r"cannot read missing\x1b.csv"),
        (("a", "--config", "missing.toml"), "cannot read missing.toml"),
    ],
)
def test_a_mistake_gets_one_message(dechaff, arguments, cause):
    code, out, err = dechaff("check", *arguments)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
