import os
import random
import subprocess
import sys

import pytest

from dechaff.core.copies import CopyIndex
from dechaff.core.errors import DechaffError
from dechaff.core.reading import read
from dechaff.core.sketch import Sketch, sketch

ADVERT = (
    "Steam is handing out free Nitro for three months, claim your gift before the promotion "
    "expires https://gifts.example/nitro"
)
CHINESE = "招聘兼职刷单，日结三百到五百，无需押金，手机操作，详情咨询客服领取任务"
TALK = "did anyone watch the finals? our keeper dropped two crosses and the coach blamed the pitch"


def outline(text):
    return sketch(read(text))


def index_of(*texts):
    index = CopyIndex()
    for text in texts:
        index.add(text, Sketch.from_bytes(outline(text).to_bytes()))
    return index


def matched(index, text):
    found = outline(text) and index.match(outline(text))
    return found[0] if found else None


def invented(rng, count):
    return " ".join("".join(rng.choices("bcdfgklmnprstaeiou", k=6)) for _ in range(count))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "thanks, that fixed it",
        "does anyone know how to fix this",
        "happy new year everyone, have a great one",
        "good morning everyone, hope you all have a wonderful weekend",
        "happy birthday Sam, hope it's a good one!",
        "go go go team team team go go team",
        "Screenshot 2026-03-14 at 12.30.45.png",
        "大家新年快乐",
        "祝大家新年快乐，身体健康，万事如意",
        "请问有人知道这个问题怎么解决吗",
        "哈" * 40,
    ],
)
def test_an_everyday_phrase_has_no_sketch(text):
    assert outline(text) is None


@pytest.mark.parametrize(
    ("original", "copy"),
    [
        (ADVERT, ADVERT.upper().replace("HTTPS://GIFTS.EXAMPLE/NITRO", "https://other.example/a")),
        (ADVERT, ADVERT.replace("handing out", "giving away").replace("three", "3")),
        (ADVERT, f"{TALK} {ADVERT} {TALK}"),
        (CHINESE, CHINESE.replace("三百", "两百").replace("详情", "具体")),
        (CHINESE, f"昨晚的比赛守门员失误太严重了 {CHINESE} 教练怪场地不平"),
        ("free skins https://skins.example/a", "FREE skins!! 4821 https://skins.example/a"),
    ],
)
def test_near_copies_match(original, copy):
    assert (
        matched(index_of(original, "cheap followers, instant delivery guaranteed"), copy)
        == original
    )


@pytest.mark.parametrize(
    ("marked", "innocent"),
    [
        (ADVERT, "careful, someone is DMing fake free nitro links, don't click"),
        (ADVERT, "my nitro expires in three months, is there a promotion on Steam or a free gift?"),
        (ADVERT, f"don't click this: {ADVERT}"),
        (CHINESE, f"大家小心：{CHINESE}"),
        (CHINESE, "我在找兼职，客服类的任务需要押金吗，手机能操作吗"),
        (f"{TALK} https://bait.example/x", TALK),
        (f"{TALK} {CHINESE} {ADVERT}", TALK),
        ("https://tenor.com/view/cat-dance-1", "https://tenor.com/view/cat-dance-2"),
        ("https://youtube.com/watch?v=aaaaaaaaaaa", "https://youtube.com/watch?v=bbbbbbbbbbb"),
        (f"https://youtu.be/aaaa\n{TALK}", f"https://youtu.be/bbbb\n{TALK}"),
        ("https://docs.example/guide", f"{TALK} https://docs.example/guide"),
    ],
)
def test_innocent_messages_do_not_match(marked, innocent):
    index = index_of(marked)
    assert matched(index, marked) == marked
    assert matched(index, innocent) is None


def test_nearest_is_looser_than_match_and_best_first():
    cousin = "claim a free Nitro gift from our partner casino tonight"
    index = index_of(ADVERT, cousin, TALK)
    question = "is the Steam promotion with three months of free Nitro real"
    assert matched(index, question) is None
    assert [key for key, _ in index.nearest(outline(question))] == [ADVERT, cousin]
    assert index.nearest(outline(ADVERT), limit=1) == [(ADVERT, 1.0)]


def test_answers_depend_only_on_what_the_index_holds():
    rng = random.Random(1)
    texts = [f"{TALK} {invented(rng, rng.randint(1, 25))}" for _ in range(150)]
    kept = texts[:100]
    plain, churned = index_of(*kept), index_of(*rng.sample(texts * 2, 300))
    for text in texts[100:]:
        churned.remove(text)
    for text in texts:
        assert plain.match(outline(text)) == churned.match(outline(text))
        assert plain.nearest(outline(text)) == churned.nearest(outline(text))
    assert all(plain.match(outline(text))[1] == 1 for text in kept)
    for text in texts:
        churned.remove(text)
    assert churned.nearest(outline(TALK)) == []


def test_stored_sketches_are_small_wordless_and_the_same_in_every_process():
    stored = outline(ADVERT).to_bytes()
    program = (
        "import sys; from dechaff.core.reading import read; from dechaff.core.sketch import sketch;"
        "print(sketch(read(sys.argv[1])).to_bytes().hex())"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    elsewhere = subprocess.check_output([sys.executable, "-c", program, ADVERT], env=environment)
    assert elsewhere.decode().strip() == stored.hex()
    assert b"nitro" not in stored.lower()
    assert Sketch.from_bytes(stored).to_bytes() == stored
    assert len(outline(invented(random.Random(2), 3000)).to_bytes()) < 400


@pytest.mark.parametrize("spoil", [lambda b: b"", lambda b: b[:-1], lambda b: b"\x09" + b[1:]])
def test_a_foreign_or_damaged_sketch_is_refused(spoil):
    with pytest.raises(DechaffError, match="fingerprint"):
        Sketch.from_bytes(spoil(outline(ADVERT).to_bytes()))
