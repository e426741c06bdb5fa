import random

import pytest
from sklearn.metrics import confusion_matrix, precision_score, recall_score

from dechaff.core.lesson import Lesson
from dechaff.core.verdict import Action, Thresholds, Verdict
from dechaff.evaluation import metrics
from dechaff.evaluation.thresholds import Margins, recommend
from dechaff.evaluation.trials import Outcome

NOW = Thresholds(1, 2)


def outcome(text, label, margin, category="spam", reach=Action.DELETE):
    action = min(reach, Action(sum(margin >= limit for limit in NOW)))
    return Outcome(Lesson(str(text), label), Verdict(action, category, margin, "en", NOW), reach)


def outcomes(label, margins):
    return [outcome(number, label, margin) for number, margin in enumerate(margins)]


def test_the_figures_match_scikit_learns():
    rng = random.Random(0)
    names = ["normal", "scam", "spam"]
    found = [
        outcome(n, rng.choice(names), rng.uniform(-1, 3), rng.choice(names[1:])) for n in range(300)
    ]
    truth, judged = [it.lesson.label for it in found], [it.judged for it in found]
    matrix = metrics.confusion(found)
    assert [list(row.values()) for row in matrix.values()] == confusion_matrix(
        truth, judged
    ).tolist()
    unwanted, hit = [it.unwanted for it in found], [it.hit for it in found]
    for name, score in (("precision", precision_score), ("recall", recall_score)):
        ours = [getattr(rates, name) for rates in metrics.by_category(matrix).values()]
        assert ours == pytest.approx(score(truth, judged, average=None))
        assert getattr(metrics.rates(found), name) == pytest.approx(score(unwanted, hit))


def test_both_error_rates():
    rates = metrics.rates(outcomes("spam", [0.5, 0.7, 3]) + outcomes("normal", [0.2, -1]))
    assert (rates.error_rate, rates.likelier_class_error_rate) == (0.4, 0.2)


def test_mistakes_come_worst_first_and_once():
    found = (outcomes("normal", [1.2, -1, 2.5]) + outcomes("spam", [0.5, 3, -2])) * 2
    assert [it.margin for it in metrics.mistakes(found, unwanted=False)] == [2.5, 1.2]
    assert [it.margin for it in metrics.mistakes(found, unwanted=True)] == [-2, 0.5]


def test_no_threshold_acts_on_thin_evidence():
    found = [outcome(1, "spam", 5, reach=Action.ALLOW), outcome(2, "spam", 5)]
    assert Margins(found, Action.FLAG).at(0).recall == 0.5


def test_much_quiet_chat_supports_a_lower_threshold():
    found = outcomes("normal", [-n / 1000 for n in range(2000)]) + outcomes("spam", [0.6, 3])
    advice = recommend(found, NOW, budget=0.005)
    assert 0 < advice.flag_margin <= 0.6
    assert advice.delete_margin == NOW.delete


def test_little_chat_supports_nothing_however_often_it_is_tested():
    found = (outcomes("normal", [-1] * 100) + outcomes("spam", [0.6, 3])) * 50
    advice = recommend(found, NOW, budget=0.005)
    assert (advice.flag_margin, advice.delete_margin) == NOW
    assert "539 normal messages" in advice.reason


def test_too_many_false_alarms_raise_the_thresholds():
    found = outcomes("normal", [-1] * 397 + [1.5, 1.8, 2.5]) + outcomes("spam", [3])
    advice = recommend(found, NOW, budget=0.005)
    assert (advice.flag_margin, advice.delete_margin) == (1.501, 2.501)
