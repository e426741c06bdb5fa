"""What the process tests share. Their spam is spam by a block list, whatever the model thinks."""

import itertools
import sqlite3
from contextlib import closing

from tests.loopback import write_config

ENFORCE = 'mode = "enforce"\nblocked_domains = ["blocked.example"]'

_numbers = itertools.count()


def configure(folder, discord, defaults=ENFORCE, top=""):
    write_config(folder, discord, f"{top}\n[classifier]\nstarter = false", defaults)


def spam():
    return f"https://blocked.example/{next(_numbers)}"


def hijack(guild, channels=5, link=None):
    """A regular posts one link in several channels, which earns a timeout."""
    regular, text = guild.member(days=400), f"see my new shop, open all night {link or spam()}"
    return regular, [guild.post(regular, text, room) for room in guild.channels[:channels]]


def query(folder, sql, *values):
    with closing(sqlite3.connect(folder / "dechaff.db", timeout=30)) as connection:
        return connection.execute(sql, values).fetchall()


def is_finished(folder):
    due = "SELECT 1 FROM dechaff_cases WHERE card_due" + "".join(
        f" UNION SELECT 1 FROM dechaff_{table} WHERE due" for table in ("messages", "penalties")
    )
    return not query(folder, due)


def assert_handled_once(guild, regular, messages):
    assert [message.deletions for message in messages] == [1] * len(messages)
    assert (len(guild.cards), len(regular.timeouts)) == (1, 1)
    assert f"Deleted {len(messages)} of {len(messages)}" in guild.cards[0].text
    assert "Timed out" in guild.cards[0].text
