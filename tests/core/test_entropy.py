import pytest

from dechaff.core.entropy import entropy, repetition
from dechaff.core.reading import read
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action


def action(text, **settings):
    signal = repetition(read(text), Moderation(**settings))
    return signal.action if signal else Action.ALLOW


def test_reference_values():
    assert entropy(["spam"] * 4) == 0
    assert entropy(["one", "two", "three", "four"]) == 2


@pytest.mark.parametrize(
    "text",
    [
        "哈" * 40,
        "哈" * 2000,
        "666666",
        "666 " * 40,
        "haha " * 40,
        "gg gg gg",
        "?" * 200,
        "🎉" * 30,
        "<:party:123456789012345678> " * 30,
        "happy birthday" + "!" * 12,
        "```\n" + '  File "app.py", line 3, in loop\n    loop()\n' * 60 + "```",
        "look:\n```\n" + "| yes | no | yes |\n" * 30 + "```",
        "\n".join(f"retry {number} failed after {number * 37} ms" for number in range(12)),
    ],
    ids=lambda text: ascii(text[:16]),
)
def test_laughter_emoji_and_code_are_innocent(text):
    assert action(text) == Action.ALLOW


@pytest.mark.parametrize("text", ["{" * 60, "look at me " * 12, "快来看我" * 15])
def test_repetition_alone_only_flags(text):
    assert action(text) == Action.FLAG


@pytest.mark.parametrize("line", ["this server belongs to us now ", "这个群归我们了"])
def test_a_wall_is_deleted(line):
    assert action(line * (2000 // len(line))) == Action.DELETE


def test_a_long_log_is_no_wall():
    log = "\n".join(f"error: could not reach the server, attempt {n}" for n in range(80))
    assert action(log) < Action.DELETE


def test_settings_move_the_line():
    text = "we will we will rock you, we will rock you all night long yes"
    assert action(text) == Action.ALLOW
    assert action(text, repetition_min_variety=0.9) == Action.FLAG
    assert action("look at me " * 12, repetition_min_words=50) == Action.ALLOW
