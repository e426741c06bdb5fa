import pytest

from dechaff.core.link_check import link_signal
from dechaff.core.reading import NO_RULES, LinkRules, read
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action


def rules(**lists):
    return LinkRules.of(Moderation(**lists))


def finding(text, rules=NO_RULES):
    signal = link_signal(read(text, rules), rules)
    return signal and (signal.check, signal.action, signal.detail)


@pytest.mark.parametrize(
    ("text", "host"),
    [
        ("https://bad.example\\@discord.com/", "bad.example"),
        ("https://discord.com@bad.example/", "bad.example"),
        ("https://discord.com／@bad.example/", "bad.example"),
        ("HTTPS://BAD.Example./x", "bad.example"),
        ("https://%62ad.example", "bad.example"),
        ("https://ｂａｄ。example", "bad.example"),
        ("https://b\u200bad.example", "bad.example"),
        ("<ht\ntps://b\nad.example>", "bad.example"),
        ("||https://bad.example||", "bad.example"),
        ("(see https://bad.example).", "bad.example"),
        ('[go](<https://bad.example> "title")', "bad.example"),
        ("看https://bad.example，很好", "bad.example"),
        ("访问bad.example领取", "bad.example"),
        ("wait...bad.example", "bad.example"),
        ("bad[.]example", "bad.example"),
        ("b a d . e x a m p l e / f r e e", "bad.example"),
        ("www.bad.in", "www.bad.in"),
        ("http://3221225985/", "192.0.2.1"),
        ("https://dіscord.com", "xn--dscord-pvf.com"),
    ],
)
def test_the_host_is_where_a_browser_would_go(text, host):
    assert [link.host for link in read(text).links] == [host]


@pytest.mark.parametrize(
    "text",
    [
        "main.py readme.md lib.rs run.sh a.zip src/main.py/x zqx.vlorp.mkv",
        "node.js ASP.NET .env.example config.example.toml foo.test.ts",
        "ok.so done.it v1.2.3 e.g. log.info(x) sam@mail.example https://",
        "that was close. gg",
    ],
)
def test_file_names_and_code_are_no_links(text):
    assert read(text).links == ()


def test_a_links_parts():
    reading = read("see https://a.b.co.uk/p?q=1, then bit.ly/x!")
    first, second = reading.links
    assert first[:6] == ("a.b.co.uk", "b.co.uk", "co.uk", "/p", "", False)
    assert second.shortener
    assert reading.words == ["see", ",", "then", "!"]


@pytest.mark.parametrize(
    "text",
    [
        "discordapp.com/invite\\abc",
        "discord.gg/%61bc",
        "https://ptb.discord.com/invite/abc?event=1",
        "https://discord.com/x/../invite/abc",
        "discord . gg / abc",
        "dis\u200bcord.gg/abc",
        "**discord.gg/abc**",
    ],
)
def test_invites(text):
    assert [link.invite for link in read(text).links] == ["abc"]


def test_allowed_links_are_left_out():
    ours = rules(allowed_invites={"ours"}, allowed_domains={"ours.example", "discord.com"})
    reading = read("discord.gg/ours is the link https://www.ours.example/a", ours)
    assert (reading.links, reading.words) == ((), ["is", "the", "link"])
    assert len(read("notours.example discord.com/invite/theirs", ours).links) == 2


def test_blocked_links_are_deleted_and_the_narrowest_entry_wins():
    lists = rules(
        blocked_domains={"bad.example", "bad.sh", "bücher.example"},
        allowed_domains={"ok.bad.example"},
        blocked_invites={"raid"},
    )
    assert finding("https://a.bad.example", lists) == (
        "blocked_link",
        Action.DELETE,
        "a.bad.example",
    )
    for text in ("bad.sh", "discord.gg/RAID", "https://bücher.example"):
        assert finding(text, lists)[0] == "blocked_link"
    for text in ("https://ok.bad.example", "https://notbad.example", "discord.gg/other"):
        assert finding(text, lists) is None


def test_a_trusted_label_over_its_imitation_is_deleted_and_both_count():
    text = "[steamcommunity.com/gift](https://steamcomrnunity.example/x)"
    [link] = read(text).links
    assert (link.hidden, link.imitates) == (True, "steamcommunity.com")
    assert read(text).words == ["steamcommunity.com/gift"]
    assert finding(text) == ("hidden_link", Action.DELETE, "steamcomrnunity.example")


@pytest.mark.parametrize(
    "text",
    [
        "[https://discord.com/gifts](https://other.example)",
        "[**steamcommunity.com**/gift](https://bit.ly/x)",
        "[stеamcommunity.com/gift](https://other.example)",
        "https://discord.com@other.example",
    ],
)
def test_a_trusted_label_over_another_site_is_flagged(text):
    assert finding(text)[:2] == ("hidden_link", Action.FLAG)


@pytest.mark.parametrize(
    "host",
    """dlscord.example disc0rd-app.example dіscord.com dicsord.example discord-nitro.example
    free-discord.example discord.com.other.example steamcommunity.example steancomunity.example
    paypa1.example discorcl.example""".split(),  # noqa: SIM905
)
def test_a_lookalike_alone_is_only_flagged(host):
    assert finding(f"don't open https://{host}/x")[:2] == ("lookalike_link", Action.FLAG)


def test_a_lookalike_of_an_allowed_domain():
    ours = rules(allowed_domains={"pixelguild.example"})
    assert read("https://pixe1guild.example", ours).links[0].imitates == "pixelguild.example"
    assert finding("[pixelguild.example](https://pixeiguild.example)", ours)[1] == Action.DELETE


@pytest.mark.parametrize(
    "host",
    """discord.js.org discordpy.readthedocs.io steamdb.info discord.me discords.com discard.example
    discordjs.guide cdn.discordapp.com discord.gift google.com.hk amazon.co.uk finance.example
    twitchtracker.com minecraft.wiki gitlab.com telegraph.co.uk telegra.ph steamgifts.com
    discogs.com disboard.org stream.example applied.example
    minecraft-freecam.example google-login.readthedocs.io""".split(),  # noqa: SIM905
)
def test_innocent_sites_pass(host):
    assert finding(f"https://{host}/x") is None


@pytest.mark.parametrize(
    "text",
    [
        "[youtube.com/watch](https://youtu.be/x)",
        "[x.com/a](https://fxtwitter.com/a)",
        "[Socket.IO](https://github.com/socketio)",
        "[main.py](https://code.example/main.py)",
        "[https://a.example/x](https://www.a.example/x)",
    ],
)
def test_honest_labels_pass(text):
    assert len(read(text).links) == 1
    assert finding(text) is None
