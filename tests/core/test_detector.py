"""How the checks combine, and the false-alarm budget."""

import random

import pytest

from dechaff.core.budget import Budget
from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.detector import Detector, Rules
from dechaff.core.lesson import Lesson, text_key
from dechaff.core.post import Post, Standing
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action, Score, Thresholds
from dechaff.starter import load_base

SCAM = "FREE discord nitro giveaway for 3 months! claim your gift now https://gift.example/claim"
INSULT = "shut up you worthless pathetic idiot, nobody here wants you, you stupid piece of trash"
LEVEL = Thresholds(5, 10)


@pytest.fixture(scope="module")
def base():
    return load_base(ClassifierSettings())


def judge(detector, text, standing=Standing.STRANGER, **settings):
    return detector.judge(Post(text, standing=standing), Rules(Moderation(**settings)))


def test_abuse_only_flags_unless_its_rule_says_more(base):
    detector = Detector.taught(base)
    assert judge(detector, INSULT, delete_margin=0).action == Action.FLAG
    rule = {"abuse": {"delete_margin": 0, "strongest_action": "delete"}}
    assert judge(detector, INSULT, categories=rule).action == Action.DELETE


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"level": "strict"},
        {"flag_margin": 0.01},
        {"categories": {"scam": {"delete_margin": 0.01}}},
    ],
)
def test_a_new_message_is_judged_as_a_check_of_its_text_would_be(base, settings):
    detector, rules = Detector.taught(base), Rules(Moderation(bursts=False, **settings))
    rng, words = random.Random(0), f"{SCAM} {INSULT} who is up for a match tonight".split()
    posts = [Post(" ".join(rng.sample(words, 5))) for _ in range(400)]
    checked = [detector.judge(post, rules) for post in posts]
    assert sum(0 < verdict.margin < 0.5 for verdict in checked) > 5
    for post, verdict in zip(posts, checked, strict=True):
        live = detector.judge(post, rules, live=True)
        assert live == verdict if verdict.action else not live.action


def test_regulars_get_more_benefit_of_the_doubt_but_explicit_margins_are_exact(base):
    detector = Detector.taught(base)
    flags = [judge(detector, "hi", standing).thresholds.flag for standing in list(Standing)[:3]]
    assert flags == sorted(set(flags))
    assert judge(detector, "hi", Standing.REGULAR, flag_margin=1, delete_margin=2).thresholds == (
        1,
        2,
    )


@pytest.mark.parametrize(
    "warning",
    [
        "@everyone careful, don't click dlscord.gift, it's a fake nitro scam",
        f"is this a scam? someone sent me: {SCAM}",
        "大家小心，“兼职刷单日赚300，加微信领取任务”是骗子，别信",
    ],
)
def test_a_warning_is_never_deleted_for_its_words(base, warning):
    assert judge(Detector.taught(base), warning).action < Action.DELETE


@pytest.mark.parametrize("wrapping", ["```\n{}\n```", "```py\n{}```", "```{}```", "`{}`"])
def test_code_formatting_hides_nothing(base, wrapping):
    detector = Detector.taught(base)
    assert judge(detector, wrapping.format(SCAM)) == judge(detector, SCAM)


def test_one_sided_evidence_takes_no_action_even_on_a_copy():
    detector = Detector.taught(load_base(ClassifierSettings(starter=False)), [Lesson(SCAM, "scam")])
    assert judge(detector, SCAM).action == Action.ALLOW


def test_a_sure_verdict_can_be_taught_the_other_way_and_back(base):
    detector = Detector.taught(base)
    before = judge(detector, SCAM)
    detector.learn(Lesson(SCAM, "normal"))
    assert (before.action, judge(detector, SCAM).action) == (Action.DELETE, Action.ALLOW)
    detector.forget(text_key(SCAM))
    assert judge(detector, SCAM) == before


def sampled(margins, authors=50, category="spam", budget=None):
    budget = budget or Budget()
    for number, margin in enumerate(margins):
        budget.add(Post("", id=number, author_id=number % authors), Score(category, margin, True))
    budget.review(lambda level: LEVEL)
    return budget


@pytest.mark.parametrize("seed", range(5))
def test_the_rise_keeps_fresh_chat_within_the_budget(seed):
    chat = random.Random(seed)
    rise = sampled(chat.gauss(0, 3) for _ in range(2000)).rise("balanced", "spam", LEVEL)
    hit = sum(chat.gauss(0, 3) >= LEVEL.flag + rise for _ in range(50_000)) / 50_000
    assert 0.001 < hit < 0.0075


def test_quiet_chat_raises_nothing_and_the_rise_is_capped():
    assert sampled([-3] * 2000).rise("balanced", "spam", LEVEL) == 0
    assert sampled([99] * 2000).rise("balanced", "spam", LEVEL) == LEVEL.delete - LEVEL.flag


def test_one_author_cannot_raise_the_threshold():
    budget = sampled([-3] * 1500)
    for number in range(2000, 6000):
        budget.add(Post("", id=number, author_id=999), Score("spam", 99, True))
    budget.review(lambda level: LEVEL)
    assert budget.rise("balanced", "spam", LEVEL) == 0


def test_swearing_does_not_lower_the_guard_against_scams():
    budget = sampled([8] * 500, category="abuse")
    assert budget.rise("balanced", "abuse", LEVEL) > 3
    assert budget.rise("balanced", "scam", LEVEL) == 0


def test_a_stored_rise_stands_until_a_large_sample_says_otherwise():
    stored = sampled([8] * 500).floors
    assert sampled([-3] * 300, budget=Budget(stored)).floors == stored
    assert sampled([-3] * 1500, budget=Budget(stored)).floors == {}
