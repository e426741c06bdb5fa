import json
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dechaff.core import stretch, weights
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.model import Model
from dechaff.core.reading import read
from dechaff.starter import load_base

DATA = Path(__file__).parents[3] / "shared" / "data"
METHODS = ["reweighted", "multinomial", "complement"]
MANGOES = "Fresh mangoes delivered to your door by Uncle Bob, order a crate"
NITRO = "Free Discord Nitro for everyone, claim your gift before it expires https://nitro.example/x"
LESSONS = [
    Lesson(MANGOES, "fruit"),
    Lesson(MANGOES, NORMAL),
    Lesson("cheap watches, best prices, message me", "spam"),
    Lesson("正宗阳澄湖大闸蟹，产地直发，下单找我", "spam"),
    Lesson("who is up for a match tonight", NORMAL),
    Lesson("周末一起去爬山吧", NORMAL),
]
CHAT = [
    "morning all",
    "thanks, that worked",
    "that fixed it for me too",
    "did anyone finish the second quest yet",
    "I think the bus leaves at ten, so we have time for a coffee",
    "my cat has been sitting on the keyboard all day",
    "今晚一起打游戏吗",
]


@cache
def base(**options):
    return load_base(ClassifierSettings(**options))


def settle(model):
    model.install(model.refit_job()())
    return model


def reaches(model, text, threshold="flag"):
    score = model.score(read(text))
    return score.actionable and score.margin >= getattr(model.thresholds("balanced"), threshold)


def scores(model):
    return [model.score(read(text)) for text in (*CHAT, NITRO, *(text for text, _ in LESSONS))]


def shared(name):
    if not DATA.exists():
        pytest.skip("needs the measuring data")
    with (DATA / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [Lesson(row["text"], row["label"]) for row in map(json.loads, file)]


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(LESSONS), st.sampled_from(["learn", "forget", "refit"]))))
def test_settled_scores_depend_on_the_remaining_lessons_alone(method, steps):
    empty = base(method=method, starter=False)
    model, kept = Model(empty), {}
    for lesson, step in steps:
        if step == "forget":
            model.forget(text_key(lesson.text))
            kept.pop(lesson.text, None)
        else:
            model.learn(lesson)
            kept[lesson.text] = lesson
        if step == "refit":
            settle(model)
    assert len(model) == len(kept)
    assert scores(settle(model)) == scores(Model.taught(empty, reversed(kept.values())))


def test_forgetting_is_exact_over_the_starter_before_and_after_a_refit():
    model = Model.taught(base(), LESSONS[2:])
    before = scores(model)
    for wait in (lambda model: model, settle):
        model.learn(LESSONS[0])
        assert "fruit" in wait(model).categories
        model.forget(text_key(MANGOES))
        assert scores(wait(model)) == before
        assert "fruit" not in model.categories


def test_a_lesson_counts_from_the_next_message():
    model = Model(base())
    assert not reaches(model, MANGOES)
    model.learn(Lesson(MANGOES, "fruit"))
    assert model.stale
    assert reaches(model, MANGOES)
    assert model.score(read(MANGOES)).category == "fruit"
    assert not any(reaches(model, text) for text in CHAT)
    assert reaches(settle(model), MANGOES)
    model.forget(text_key(MANGOES))
    assert not reaches(model, MANGOES)


def test_a_lesson_taught_during_a_refit_is_kept():
    model = Model(base())
    model.learn(LESSONS[4])
    job = model.refit_job()
    model.learn(LESSONS[0])
    model.install(job())
    assert model.stale
    assert reaches(model, MANGOES)
    settled = scores(settle(model))
    model.install(job())
    assert not model.stale
    assert scores(model) == settled


def test_a_batch_taught_during_a_refit_is_kept():
    batch = [Lesson(f"{MANGOES} at stall {number}", "fruit") for number in range(60)]
    model = Model(base())
    model.learn(LESSONS[4])
    job = model.refit_job()
    for lesson in batch:
        model.learn(lesson)
    model.install(job())
    assert model.stale
    assert reaches(model, MANGOES)
    assert scores(settle(model)) == scores(Model.taught(base(), [LESSONS[4], *batch]))


def test_one_lesson_overrules_the_starter():
    model = Model(base())
    assert reaches(model, NITRO, "delete")
    model.learn(Lesson(NITRO, NORMAL))
    assert not reaches(model, NITRO)
    assert not reaches(settle(model), NITRO)


@pytest.mark.parametrize("unwanted", [[], LESSONS[2:4]])
def test_teaching_ordinary_chat_does_not_switch_the_starter_off(unwanted):
    chat = [
        f"{opening} {text}" for text in CHAT for opening in ("", "so", "hey,", "for you:", "lol")
    ]
    model = Model.taught(base(), [*unwanted, *(Lesson(text, NORMAL) for text in chat)])
    assert reaches(model, NITRO, "delete")


def test_a_normal_lesson_clears_its_rewordings_of_the_starters_suspicion():
    offer = "Selling my spare concert tickets cheap, DM me if interested, first come first served"
    reworded = offer.replace("spare", "two spare").replace("DM", "just DM")
    assert reaches(Model(base()), reworded)
    assert not reaches(Model.taught(base(), [Lesson(offer, NORMAL)]), reworded)


def test_other_lessons_leave_the_starter_at_work():
    lessons = [*LESSONS[2:], *(Lesson(text, NORMAL) for text in CHAT)]
    assert reaches(Model.taught(base(), lessons), NITRO, "delete")


def test_a_repeated_lesson_counts_once():
    assert scores(Model.taught(base(), [LESSONS[0]] * 5)) == scores(
        Model.taught(base(), LESSONS[:1])
    )


def test_an_everyday_phrase_taught_as_spam_harms_nobody():
    model, phrase = Model(base()), "thanks, that fixed it"
    model.learn(Lesson(phrase, "spam"))
    for _ in range(2):
        assert not reaches(model, phrase, "delete")
        assert not any(reaches(model, text) for text in CHAT)
        settle(model)


@pytest.mark.parametrize("starter", [True, False])
def test_adverts_alone_do_not_make_a_language_suspect(starter):
    adverts = [Lesson(f"今晚游戏代练{n}折优惠，一起上分加微信", "spam") for n in range(20)]
    adverts += [Lesson(f"اربح المال الآن من المنزل {n}", "spam") for n in range(20)]
    english = [Lesson(f"see you at {n} then", NORMAL) for n in range(20)]
    model = Model.taught(base(starter=starter), adverts + english)
    assert not reaches(model, "今晚一起打游戏吗")
    assert not reaches(model, "أنا في المنزل الآن")


@pytest.mark.parametrize("method", METHODS)
def test_thin_evidence_classifies_but_does_not_act(method):
    model = Model.taught(base(method=method, starter=False), [LESSONS[0], LESSONS[4]])
    score = model.score(read(MANGOES))
    assert (score.category, score.margin > 0, score.actionable) == ("fruit", True, False)


@pytest.mark.parametrize("text", ["zqx.vlorp.mkv", "   ", ""])
def test_unknown_words_are_no_evidence(text):
    model = Model(base())
    assert not reaches(model, text)
    assert model.explain(read(text)).words == ()


@pytest.mark.parametrize(
    "text",
    [
        "fr*e n*tro, claim now https://gift.example/a",
        "加微信领红包",
        "加 微 信 领 红 包",
        f"```\n{NITRO}\n```",
        " ".join([*CHAT[3:6], NITRO, *CHAT[3:6]]),
        "\n".join([*CHAT[3:6], "DM me to earn $500 a day from home, guaranteed profit", *CHAT[:6]]),
    ],
)
def test_the_starter_sees_through_disguises_and_padding(text):
    assert reaches(Model(base()), text)


def test_a_stretch_across_the_only_break_is_not_lost():
    reading = read("山" * 30 + "加微信领红。包找我私聊" + "水" * 30)
    hot = np.tile([float(each not in "山水") for each in reading.plain], 2)
    assert "加微信" in next(stretch.suspects(reading, lambda _: hot)).plain


def test_lessons_alone_never_carry_a_message_to_the_lowest_threshold():
    lessons = [Lesson(f"{first}, {second}", NORMAL) for first in CHAT for second in CHAT]
    classifier = Model.taught(base(), lessons)._classifier
    for own in (0.5, 3.0, 100.0):
        assert classifier._margin((-1.0, -1.0, own)) < classifier.thresholds("strict").flag


def test_a_warning_is_not_a_scam():
    assert not reaches(
        Model(base()), "careful, someone is DMing fake free nitro links, don't click"
    )


def test_insults_are_named_abuse():
    for text in ("shut up you worthless fucking idiot", "你这个废物，给我滚出去"):
        assert Model(base()).score(read(text)).category == "abuse"


def test_explanations_quote_the_message():
    model = Model(base())
    percentages, words = model.explain(read(NITRO))
    assert max(percentages, key=percentages.get) == "scam"
    assert {"nitro.example", "free", "claim"} <= {word for word, weight in words if weight > 0}
    advert = "兼职刷单，日结三百，加微信了解"
    words = model.explain(read(advert)).words
    assert words[0][1] > 0
    assert all(word in advert for word, _ in words)


@pytest.mark.parametrize("options", [{}, {"starter": False}, {"method": "complement"}])
def test_any_text_gets_a_margin_and_percentages(options):
    model, rng = Model.taught(base(**options), LESSONS[1:]), random.Random(0)
    parts = [
        *"a Z9\n!'’.好哈😀\ud800\0я\u200b",
        "https://a.example/b ",
        "<@1>",
        "free nitro ",
        " " * 60,
    ]
    for _ in range(200):
        reading = read("".join(rng.choices(rng.sample(parts, 4), k=rng.choice([1, 5, 50, 400]))))
        assert abs(model.score(reading).margin) < 1e5
        assert sum(model.explain(reading).percentages.values()) == pytest.approx(100)


@pytest.mark.parametrize(
    "options", [{}, {"starter": False}, {"method": "multinomial", "starter": False}]
)
def test_reference_sets(options):
    def leaning(model, text):
        percentages = model.explain(read(text)).percentages
        return max(percentages, key=percentages.get)

    toy = Model.taught(base(**options), shared("toy_posts"))
    assert [leaning(toy, x) for x in ("love my dalmation", "stupid garbage")] == [NORMAL, "abuse"]
    assert toy.score(read("stupid garbage")).category == "abuse"
    gambling = Model.taught(base(**options), shared("gambling_zh"))
    for text, label in shared("gambling_pair"):
        assert leaning(gambling, text) == label
        assert (gambling.score(read(text)).margin > 0) == (label != NORMAL)


def test_a_server_scores_the_same_however_many_others_are_loaded(monkeypatch):
    monkeypatch.setattr(weights, "_whole", {})
    models = [Model.taught(base(), LESSONS[2:]) for _ in range(6)]
    first, last = models[0], models[-1]
    assert len(weights._whole) < len(models)  # so the last has no table of its own
    padded = read(" ".join([*CHAT, LESSONS[2].text, *CHAT]))
    for lesson in (Lesson(MANGOES, "fruit"), Lesson(NITRO, NORMAL)):
        assert scores(first) == scores(last)
        assert first.explain(padded) == last.explain(padded)
        first.learn(lesson)
        last.learn(lesson)
