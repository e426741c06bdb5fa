import json
import random
from pathlib import Path

import pytest

from dechaff.core.bursts import Bursts
from dechaff.core.post import Attachment, Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.core.verdict import Action
from dechaff.media.decode import decode
from tests.media.drawings import photo, saved

STRANGER, MEMBER, REGULAR, MODERATOR = Standing
PITCH = "Earn steady profits trading crypto with our private signals group, limited seats remain"
ADVERT = f"{PITCH} https://signals.example/join"
CHINESE = "招聘兼职刷单，日结三百到五百，无需押金，手机操作，详情咨询客服领取任务"
QUESTION = "why does my laptop drop wifi whenever the bluetooth headset connects?"
GIF = "https://tenor.com/view/wave-hello-123"
CHAT = Path(__file__).parents[3] / "shared/data/chat_en.jsonl"


class Server:
    """Acts on each burst as the bot would."""

    def __init__(self):
        self.bursts = Bursts()
        self.posts = []
        self.actions = {}
        self.incidents = {}

    def say(self, text, *, at, author=1, channel=1, standing=REGULAR, suspect=False, files=()):
        parts = ("file",) if files else ()
        post = Post(text, len(self.posts) + 1, channel, author, at, standing, files, parts)
        self.posts.append(post)
        reading = read(text)
        self._act(post, self.bursts.observe(post, reading, sketch(reading), suspect))
        return post

    def upload(self, **where):
        name = "Hollow Lantern Deluxe Edition capture"
        url = f"https://cdn.example/{len(self.posts)}"
        return self.say(name, files=(Attachment(f"{name}.png", url, 0, True),), **where)

    def show(self, post, fingerprints):
        self._act(post, self.bursts.observe_pictures(post, fingerprints))

    def _act(self, post, burst):
        if burst:
            for earlier in burst.earlier:
                assert earlier != post
                assert self.actions.get(earlier.id, Action.ALLOW) < burst.signal.action
            self.actions |= {each.id: burst.signal.action for each in (*burst.earlier, post)}
            self.incidents[burst.incident] = burst.signal.check

    @property
    def deleted(self):
        return [post for post in self.posts if self.actions.get(post.id) == Action.DELETE]

    @property
    def outcome(self):
        """What happened to every post, and the incidents."""
        actions = {str(self.actions.get(post.id, Action.ALLOW)) for post in self.posts}
        return (*sorted(actions), *self.incidents.values())


@pytest.fixture
def server():
    return Server()


@pytest.fixture(scope="module")
def prints():
    return [decode(saved(photo(seed, (200, 150))))[1] for seed in range(5)]


def varied(text, rng):
    words = text.split() if " " in text else list(text)
    words[rng.randrange(len(words) - 1)] = rng.choice(["huge", "today", "🔥", "vip", "超"])
    return f"{(' ' if ' ' in text else '').join(words)} {rng.getrandbits(24):x}"


@pytest.mark.parametrize(
    ("text", "channels", "gap", "how", "outcome"),
    [
        (ADVERT, 5, 15, {}, ("delete", "spread")),
        (ADVERT, 5, 1, {"standing": MODERATOR}, ("flag", "spread")),
        (ADVERT, 3, 5, {"standing": STRANGER}, ("delete", "spread")),
        (ADVERT, 5, 600, {}, ("allow",)),
        (CHINESE, 3, 15, {"suspect": True}, ("delete", "spread")),
        (f"@everyone {PITCH}", 3, 15, {}, ("delete", "spread")),
        (PITCH, 10, 0.5, {}, ("delete", "spread")),
        (PITCH, 6, 15, {}, ("flag", "spread")),
        ("gm", 3, 1, {"standing": STRANGER}, ("allow",)),
        (QUESTION, 2, 5, {"standing": STRANGER}, ("allow",)),
        (f"{QUESTION} https://paste.example/1", 3, 40, {"standing": STRANGER}, ("flag", "spread")),
        (f"@everyone {ADVERT}", 2, 2, {}, ("allow",)),
    ],
)
def test_one_member_in_several_channels(server, text, channels, gap, how, outcome):
    for channel in range(channels):
        server.say(text, at=channel * gap, channel=channel, **how)
    assert server.outcome == outcome


@pytest.mark.parametrize(
    ("text", "gap", "suspect", "outcome"),
    [
        (ADVERT, 5, False, ("delete", "flood")),
        (PITCH, 5, True, ("delete", "flood")),
        (PITCH, 5, False, ("flag", "flood")),
        (PITCH, 0.1, False, ("delete", "flood")),
        ("!roll", 2, False, ("allow",)),
        ("哈哈哈哈", 2, False, ("allow",)),
    ],
)
def test_one_member_ten_times_in_one_channel(server, text, gap, suspect, outcome):
    for number in range(10):
        server.say(text, at=number * gap, suspect=suspect)
    assert server.outcome == outcome


def test_ten_different_adverts_at_once_are_one_incident(server):
    for number in range(10):
        server.say(f"offer{number} https://shop{number}.example", at=number / 20, suspect=True)
    assert server.outcome == ("delete", "flood")


@pytest.mark.parametrize("suspect", [False, True])
def test_a_log_pasted_line_by_line_is_not_deleted(server, suspect):
    for line in range(30):
        text = f"kernel: usb 1-{line}: device descriptor read failed with status {line * 7}"
        server.say(text, at=line * 0.7, standing=STRANGER, suspect=suspect)
    assert not server.deleted


def test_a_log_of_links_is_not_deleted(server):
    for line in range(30):
        text = f"Err:{line} https://mirror.example/pool/{line} temporary failure resolving archive"
        server.say(text, at=line, standing=STRANGER)
    assert not server.deleted


@pytest.mark.parametrize(
    ("text", "accounts", "how", "outcome"),
    [
        ("hi", 20, {"standing": STRANGER}, ("allow",)),
        ("happy new year everyone, have a great one", 50, {"standing": STRANGER}, ("allow",)),
        ("大家新年快乐", 50, {"standing": STRANGER}, ("allow",)),
        (GIF, 20, {"standing": STRANGER}, ("allow",)),
        (ADVERT, 20, {}, ("allow",)),
        (PITCH, 20, {"suspect": True}, ("allow",)),
        (ADVERT, 4, {"standing": STRANGER}, ("allow",)),
        (ADVERT, 20, {"standing": MEMBER}, ("flag", "campaign")),
        (PITCH, 20, {"standing": STRANGER}, ("flag", "campaign")),
        ("https://discord.gg/abcdef", 20, {"standing": STRANGER}, ("delete", "campaign")),
        ("[steamcommunity.com/gift](https://gift.example/x)", 3, {}, ("delete", "campaign")),
    ],
)
def test_many_accounts_say_one_thing(server, text, accounts, how, outcome):
    for author in range(accounts):
        server.say(text, at=author / 2, author=author, **how)
    assert server.outcome == outcome


@pytest.mark.parametrize(("text", "suspect"), [(ADVERT, False), (CHINESE, True)])
def test_fifty_new_accounts_with_small_changes_are_one_incident(server, text, suspect):
    rng = random.Random(1)
    for author in range(50):
        server.say(varied(text, rng), at=author, author=author, standing=STRANGER, suspect=suspect)
    assert server.outcome == ("delete", "campaign")


def test_those_who_quote_a_campaign_or_are_echoed_by_it_are_spared(server):
    server.say(PITCH, at=0, author=100, standing=STRANGER)
    raid = [server.say(ADVERT, at=1, author=author, standing=STRANGER) for author in range(10)]
    server.say(f"this is a scam: {ADVERT}", at=2, author=101, standing=STRANGER)
    server.say(f"what is this? {ADVERT}", at=2, author=102)
    server.say(f"what is this? {ADVERT}", at=2, author=103, standing=MODERATOR)
    assert server.deleted == raid
    assert len(server.actions) == len(raid)


@pytest.mark.parametrize("standing", [STRANGER, MEMBER, REGULAR])
@pytest.mark.parametrize("text", [ADVERT, PITCH, CHINESE])
@pytest.mark.parametrize("roaming", [True, False])
def test_a_thousand_unsuspected_adverts_among_chat(server, standing, text, roaming):
    rng = random.Random(2)
    authors = rng.sample(range(100), counts=[10] * 100, k=1000)
    chat = ["lol", "what is going on", "mods?", QUESTION, "is this a crypto signals raid", GIF]
    raid = []
    for number, author in enumerate(authors):
        channel = rng.randrange(20) if roaming else author % 20
        where = {"at": number / 100, "channel": channel, "standing": standing}
        raid.append(server.say(varied(text, rng), author=author, **where))
        if number % 33 == 0:
            server.say(chat[number // 33 % len(chat)], author=1000 + number, **where)
    assert server.deleted == raid
    assert len(server.actions) == len(raid)
    assert len(server.incidents) <= 2


def test_a_raid_in_which_each_account_has_its_own_text_is_few_incidents(server):
    for channel in range(10):
        for author in range(100):
            server.say(f"https://shop{author}.example", at=channel, author=author, channel=channel)
    assert server.deleted == server.posts
    assert len(server.incidents) <= 3


def test_one_file_in_several_channels_is_flagged(server):
    for channel in range(3):
        file = Attachment("setup.exe", f"https://cdn.example/{channel}", 4096)
        server.say("", at=channel * 5, channel=channel, files=(file,))
    assert server.outcome == ("flag", "spread")


def test_a_later_burst_is_a_new_incident(server):
    for start in (0, 1000):
        for channel in range(5):
            server.say(ADVERT, at=start + channel, channel=channel)
    assert server.outcome == ("delete", "spread", "spread")


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("gap", [0.2, 10])
def test_the_same_four_pictures_in_five_channels(server, prints, linked, gap):
    for channel in range(5):
        if linked:
            server.say("https://i.imgur.com/a.png", at=channel * gap, channel=channel)
        else:
            server.upload(at=channel * gap, channel=channel)
    for post in random.Random(3).sample(server.posts, 5):
        server.show(post, prints[:4])
    assert server.outcome == ("delete", "spread")


@pytest.mark.parametrize("channels", [1, 5])
def test_five_different_photos_are_allowed(server, prints, channels):
    for number, fingerprint in enumerate(prints):
        post = server.upload(at=number * 3, channel=number % channels, standing=STRANGER)
        server.show(post, [fingerprint])
    assert server.outcome == ("allow",)


@pytest.mark.parametrize(
    ("standing", "outcome"), [(REGULAR, ("allow",)), (STRANGER, ("delete", "campaign"))]
)
def test_one_picture_from_many_accounts(server, prints, standing, outcome):
    for author in range(12):
        server.show(server.upload(at=author, author=author, standing=standing), prints[:1])
    assert server.outcome == outcome


def test_copies_are_found_until_they_are_old_or_their_author_is_forgotten(server, prints):
    server.say(ADVERT, at=0, author=1)
    first = server.say(f"{QUESTION} {ADVERT}", at=1000, author=2, channel=2)
    second = server.upload(at=1500, author=3)
    server.show(second, prints[:2])
    server.say(QUESTION, at=2000, author=4)

    def copies():
        return server.bursts.copies_of(sketch(read(ADVERT)), prints[1:3])

    assert copies() == [first, second]
    server.bursts.forget_author(3)
    server.show(second, prints[:2])
    assert copies() == [first]
    server.bursts.expire(3000)
    assert copies() == []


@pytest.mark.parametrize("seed", range(5))
def test_any_traffic_reports_once_spares_moderators_and_leaves_nothing_behind(server, prints, seed):
    rng = random.Random(seed)
    texts = [ADVERT, PITCH, CHINESE, QUESTION, GIF, "gm", "", "\ud800", f"{PITCH} {CHINESE}"]
    at = 0
    for _ in range(600):
        at += rng.choice([0, 0.1, 1, -0.5]) if rng.random() < 0.99 else 700
        author = rng.randrange(20)
        where = {"author": author, "channel": rng.randrange(6), "standing": Standing(author % 4)}
        server.say(rng.choice(texts), at=at, suspect=rng.random() < 0.1, **where)
        if rng.random() < 0.1:
            server.show(rng.choice(server.posts[-30:]), rng.sample(prints, 2))
        if rng.random() < 0.02:
            server.bursts.forget_author(rng.randrange(20))
    assert server.deleted
    assert all(post.standing != MODERATOR for post in server.deleted)
    server.bursts.expire(at + 10_000)
    assert server.bursts.copies_of(sketch(read(ADVERT)), prints) == []


@pytest.mark.skipif(not CHAT.exists(), reason="needs the chat_en data set")
def test_real_chat_is_left_alone(server):
    authors = {}
    for row in map(json.loads, CHAT.read_text(encoding="utf-8").splitlines()):
        author = authors.setdefault(row["author"], len(authors))
        server.say(row["text"], at=row["second"], author=author, standing=STRANGER)
    assert len(server.actions) <= 0.001 * len(server.posts)
    assert len(server.deleted) <= 0.0002 * len(server.posts)


def test_a_replayed_post_counts_once(server):
    posts = [server.say(ADVERT, at=0), server.say(QUESTION, at=1, author=2)]
    for post in posts * 10:
        reading = read(post.text)
        assert server.bursts.observe(post, reading, sketch(reading), True) is None
    assert server.bursts.recent_posts() == posts
