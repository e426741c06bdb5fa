import math

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.naive_bayes import ComplementNB, MultinomialNB

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.errors import DechaffError
from dechaff.core.lesson import NORMAL, Lesson, text_key
from dechaff.core.model import Model
from dechaff.core.reading import read
from dechaff.starter import load_base

WORDS = ["apple", "brick", "cloud", "drum", "eagle", "fern"]
LABELS = ["normal", "scam", "spam"]


def base(**options):
    return load_base(ClassifierSettings(**{"method": "multinomial", "starter": False} | options))


def text(counts):
    return " ".join(word for word, count in zip(WORDS, counts, strict=True) for _ in range(count))


def taught(rows, labels, **options):
    lessons = [Lesson(text(row), label) for row, label in zip(rows, labels, strict=True)]
    return Model.taught(base(**options), lessons)


def tokens(message, **options):
    return base(**options).tokenizer(read(message))


def test_reference_values():
    rows = np.random.RandomState(1).randint(5, size=(6, 6))
    labels = ["spam", "spam", NORMAL, NORMAL, NORMAL, "spam"]
    message, normal, spam = read(text(rows[2])), -34.58139822, -35.17308172
    assert taught(rows, labels).score(message).margin == pytest.approx(spam - normal, abs=1e-8)
    relative = taught(rows, labels, margin="relative").score(message).margin
    assert relative == pytest.approx((spam - normal) / abs(spam), abs=1e-9)


@pytest.mark.parametrize("counting", ["frequency", "presence"])
@pytest.mark.parametrize(
    ("options", "oracle"),
    [
        ({}, MultinomialNB()),
        ({"alpha": 0.02}, MultinomialNB(alpha=0.02)),
        ({"prior": "uniform"}, MultinomialNB(fit_prior=False)),
        ({"prior": {"normal": 8, "scam": 1}}, MultinomialNB(class_prior=[0.8, 0.1, 0.1])),
        ({"smooth_prior": True}, MultinomialNB(class_prior=np.array([13, 7, 3]) / 23)),
        ({"method": "complement", "alpha": 0.5}, ComplementNB(alpha=0.5)),
        ({"method": "complement", "normalise_weights": True}, ComplementNB(norm=True)),
    ],
)
def test_matches_scikit_learn(options, oracle, counting):
    rows = np.random.RandomState(2).randint(4, size=(30, 6))
    labels = np.repeat(LABELS, [12, 6, 2]).tolist()
    model = taught(rows[:20], labels, counting=counting, **options)
    seen = rows if counting == "frequency" else rows > 0
    oracle.fit(seen[:20], labels)
    for row, scores, shares in zip(
        rows, oracle.predict_joint_log_proba(seen), oracle.predict_proba(seen), strict=True
    ):
        message = read(text(row) + " unseen")
        assert model.score(message).margin == pytest.approx(max(scores[1:]) - scores[0], abs=1e-9)
        expected = dict(zip(LABELS, 100 * shares, strict=True))
        assert model.explain(message).percentages == pytest.approx(expected, abs=1e-9)


def test_a_lesson_counts_and_is_forgotten_without_a_refit():
    model = Model.taught(base(), [Lesson("red fox", NORMAL), Lesson("blue pill", "spam")])
    message = read("red pill offer")
    before = model.score(message)
    model.learn(Lesson("special offer", "spam"))
    assert model.score(message).margin > before.margin
    model.forget(text_key("special offer"))
    assert model.score(message) == before


def test_words_explain_the_margin():
    model = Model.taught(base(), [Lesson("red fox", NORMAL), Lesson("blue pill", "spam")])
    words = model.explain(read("pill pill fox zebra")).words
    assert words == (("pill", pytest.approx(2 * math.log(2))), ("fox", pytest.approx(-math.log(2))))


def test_the_most_frequent_words_can_be_dropped():
    lessons = [Lesson("the the the fox", NORMAL), Lesson("the pill", "spam")]
    words = Model.taught(base(drop_most_frequent=1), lessons).explain(read("the pill")).words
    assert [word for word, _ in words] == ["pill"]


def test_mixed_scripts_symbols_and_numbers():
    message = "【通知】Python课程 2024 报名 12306 58213 Привет!"
    expected = ["【", "通知", "】", "python", "课程", "2024", "报名", "12306", "привет", "!"]
    assert tokens(message) == expected


def test_tokenizer_options(tmp_path):
    listed = tmp_path / "stop.txt"
    listed.write_text("The\r\n我們\r\n", encoding="utf-8-sig")
    options = {"stop_words": ["Cat"], "stop_words_file": listed, "keep_symbols": False}
    assert tokens("the cat sat on a mat! 我们", shortest_word=3, **options) == ["sat", "mat"]
    assert tokens("我们 学习", **options) == ["学习"]
    assert tokens("Keep CASE-s", tokenizer="shlex:split") == ["Keep", "CASE-s"]


def test_a_user_dictionary_keeps_words_whole(tmp_path):
    listed = tmp_path / "words.txt"
    listed.write_text("藍莓星雲\n", encoding="utf-8")
    assert tokens("蓝莓星云来了", user_dictionary=listed)[0] == "蓝莓星云"


@pytest.mark.parametrize(
    "option", [{"stop_words_file": "no/such/file"}, {"tokenizer": "no_such_module:cut"}]
)
def test_what_cannot_be_loaded_is_named(option):
    with pytest.raises(DechaffError, match=f"classifier.{next(iter(option))}"):
        base(**option)


def test_an_option_that_would_be_ignored_is_refused():
    with pytest.raises(ValidationError, match="alpha"):
        ClassifierSettings(alpha=0.5)
