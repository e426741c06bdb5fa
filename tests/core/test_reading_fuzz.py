"""Seeded fuzzing. Set FUZZ_ROUNDS for a longer run."""

import os
import random

import ada_url

from dechaff.core.link_check import link_signal
from dechaff.core.reading import LinkRules, read

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 2000))
RULES = LinkRules(frozenset({"ours.example"}), frozenset({"bad.example"}))
PIECES = [
    *"afr03 \n\t.:/\\@%*_~|`[]()<>!$-#?\0'İßеоΩé微領の。，\u200b\u0301\u0338\ud800ﷺ🇫𝐚",
    *("https://", "http:", "www.", ".com", "discord.gg/", "xn--", "](", "<@1>", "**", "free"),
    *("n i t r o", "加 微 信", "[::1]", "%00", "%ff", "bad.example", "ours.example", "n1tr0"),
]


def junk(rng, most):
    return "".join(
        rng.choice(PIECES) if rng.random() < 0.95 else chr(rng.randrange(0x110000))
        for _ in range(rng.randrange(most))
    )


def test_any_text_can_be_read():
    rng = random.Random(1)
    for _ in range(ROUNDS):
        text = junk(rng, 40)
        reading = read(text, RULES)
        link_signal(reading, RULES)
        assert reading.raw == text
        assert reading.words == reading.plain.split()
        assert reading.plain == reading.plain.lower()
        assert len(reading.plain.encode()) <= 16 * len(text)
        assert not {"\0", "\u200b"} & set(reading.plain)
        assert len(set(reading.marks)) == len(reading.marks)
        assert all(link.host.isascii() and not RULES.allows(link) for link in reading.links)


def test_no_surrounding_text_hides_a_blocked_link():
    rng = random.Random(2)
    for _ in range(ROUNDS):
        text = f"{junk(rng, 12)} https://bad.example/x {junk(rng, 12)}"
        assert link_signal(read(text, RULES), RULES).check == "blocked_link", text


def test_an_address_leads_where_a_browser_goes():
    rng = random.Random(3)
    pieces = ["a", "b.example", "discord.com", ".", "@", "\\", "/", ":", "%61", "?", "#", "-", "8"]
    for _ in range(ROUNDS):
        address = "https://" + "".join(rng.choices(pieces, k=rng.randrange(1, 7))) + "/x"
        if ada_url.check_url(address) and "." in (
            host := ada_url.URL(address).hostname.rstrip(".")
        ):
            assert [link.host for link in read(address).links][:1] == [host], address
