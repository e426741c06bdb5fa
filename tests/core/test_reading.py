import random
import unicodedata
from dataclasses import replace

import pytest

from dechaff.core.reading import read
from tests.benchmarks.disguises import DISGUISES

ADVERTS = [
    "Free nitro for everyone, claim your reward today https://gifts.example/a",
    "加微信领红包！每天轻松赚钱",
]


def disguises(text):
    return [mark for mark in read(text).marks if mark.startswith("disguise:")]


@pytest.mark.parametrize("name", DISGUISES)
@pytest.mark.parametrize("advert", ADVERTS)
def test_a_text_disguised_throughout_reads_as_the_plain_one(name, advert):
    plain = read(advert)
    for seed in range(20):
        disguised = read(DISGUISES[name](advert, random.Random(seed)))
        assert (disguised.words, disguised.links) == (plain.words, plain.links)
        assert disguised.language == plain.language


@pytest.mark.parametrize(
    ("text", "plain", "mark"),
    [
        ("fr*e n*tro, claim now", "free nitro, claim now", "stars"),
        ("加 微 信 领 红 包", "加微信领红包", "spaced"),
        ("加*微.信-领/红_包", "加微信领红包", "spaced"),
        ("加 v x 8 1 3 5 7", "加vx81357", "spaced"),
        ("get a f r e e gift", "get a free gift", "spaced"),
        ("f.r-e_e m.o-n_e+y", "free money", "spaced"),
        ("w i n   £ 5 0 0   n o w", "win £500 now", "spaced"),
        ("f\nr\ne\ne", "free", "spaced"),
        ("f.r.3.3 n.1.t.r.0 g.i.f.t", "free nitro gift", "digits"),
        ("🇫 🇷 🇪 🇪 stuff", "free stuff", "spaced"),
        ("**f****r**ee ni||tr||o", "free nitro", "markdown"),
        ("fr33 n1tr0 4nd c@$h", "free nitro and cash", "digits"),
        ("f\u200br\u200bee", "free", "invisible"),
        ("ꜰʀᴇᴇ 𝐧𝐢𝐭𝐫𝐨", "free nitro", "fancy"),
        ("f̸r̸e̸e̸", "free", "accents"),
        ("Сору а frее gіft", "copy a free gift", "lookalike"),
        ("Xopoший зapaбoтoк, a ты c нaми?", "хороший заработок, а ты с нами?", "lookalike"),
        ("х0роший зараб0ток", "хороший заработок", "digits"),
    ],
)
def test_a_disguise_is_undone_and_named(text, plain, mark):
    assert read(text).plain == plain
    assert f"disguise:{mark}" in read(text).marks


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("frée nítró", "free nitro"),
        ("fr.ee ni-tro", "free nitro"),
        ("領取免費遊戲", "领取免费游戏"),
        ("这是**重点**啊", "这是重点啊"),
        ("加微 信领 红包 啦", "加微信领红包啦"),
        ("free\u3164nitro", "free nitro"),
        ("ＰＣ版", "pc版"),
        ("one\r\ntwo\0", "one\ntwo"),
    ],
)
def test_what_may_be_honest_is_folded_without_a_mark(text, plain):
    assert (read(text).plain, disguises(text)) == (plain, [])


@pytest.mark.parametrize(
    "text",
    [
        "Привет, а у вас есть сахар? Я купил iPhone и MacBook",
        "Її сестра і брат",
        "Καλημέρα, το καφέ είναι έτοιμο",
        "今日は東京で買い物をしました",
        "안녕하세요 여러분",
        "¿Qué tal? Mañana será otro día",
        "Tôi yêu tiếng Việt",
        "नमस्ते दोस्तों",
        "mp3 x86 l4d2 ps5 h264 utf8 sha256 i7 4k 1st 3rd b2b win10 v1.2.3 eth0 web3",
        "def __init__(self, *args, **kwargs): return user_name or a*b",
        "it took 5 μs across 10 kω",
        "use w a s d, e.g. a b c d",
        "**bold** and *sigh* and their*",
        "好的 明天见",
        "🇫🇷 🇩🇪 great game!!! 【news】\nsecond line",
    ],
)
def test_honest_text_is_only_lower_cased(text):
    assert (read(text).plain, disguises(text)) == (text.lower(), [])


@pytest.mark.parametrize("text", ["( ͡° ͜ʖ ͡°)", "👨‍👩‍👧‍👦 ❤️", "за́мок и замо́к", "金、木、水、火、土"])
def test_faces_emoji_stress_and_lists_are_no_disguise(text):
    assert disguises(text) == []


def test_decomposed_accents_read_as_composed_ones():
    text = "Tôi yêu tiếng Việt, мой край"
    assert replace(read(unicodedata.normalize("NFD", text)), raw=text) == read(text)


def test_discords_ids_are_taken_out():
    assert read("<@1> see <#2> <:wave:3> at <t:4:R>").words == ["see", ":wave:", "at"]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("@everyone look", ["mention:everyone"]),
        ("<@1><@2><@!3><@&4><@5>", ["mention:mass"]),
        ("<@1> " * 9, []),
        ("win $500", ["amount:money"]),
        ("日赚300元", ["amount:money"]),
        ("0.5 BTC or 20% off", ["amount:money", "amount:percent"]),
        ("echo $1", []),
        ("加我薇信", ["contact:wechat"]),
        ("咨询 vx: abc123", ["contact:wechat"]),
        ("微信又更新了", []),
        ("进QQ群12345678", ["contact:qq"]),
        ("call +1 (202) 555-0143", ["contact:phone"]),
        ("on 2024-01-02 12:30, 6666666666, 192.168.100.200, id 123456789012345678", []),
        ("write to sam@mail.example", ["contact:email"]),
        ("Telegram: @helper", ["contact:telegram"]),
        ("send to 0x" + "ab12" * 10, ["contact:wallet"]),
    ],
)
def test_marks(text, marks):
    assert list(read(text).marks) == marks


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("nice café 🎉", "en"),
        ("今晚打 Valorant 吗", "zh"),
        ("我の最爱就是这个", "zh"),
        ("今日は東京に行きます", "other"),
        ("привет всем", "other"),
        ("mañana será otro día", "other"),
        ("the character 水 means water in this long sentence", "en"),
        ("مرحبا", "other"),
    ],
)
def test_language(text, language):
    assert read(text).language == language
