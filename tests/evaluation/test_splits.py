import random
from collections import Counter

import pytest

from dechaff.core.lesson import Lesson
from dechaff.evaluation.splits import bootstrap, hold_out, k_fold

LESSONS = [Lesson(f"message {n}", "spam" if n < 10 else "normal") for n in range(50)]


@pytest.mark.parametrize("seed", range(10))
def test_every_message_is_either_taught_or_tested(seed):
    rng = random.Random(seed)
    for taught, tested in (
        k_fold(LESSONS, 7, rng) + hold_out(LESSONS, 3, 0.2, rng) + bootstrap(LESSONS, 3, rng)
    ):
        assert taught and tested
        assert sorted(taught + tested) == sorted(LESSONS)


def test_folds_test_each_message_once_and_share_out_the_categories():
    folds = [split.tested for split in k_fold(LESSONS, 5, random.Random(0))]
    assert sorted(lesson for fold in folds for lesson in fold) == sorted(LESSONS)
    assert all(Counter(label for _, label in fold) == {"spam": 2, "normal": 8} for fold in folds)


@pytest.mark.parametrize(("test_size", "tested"), [(0.2, 10), (7, 7), (0.001, 1), (0.999, 49)])
def test_a_test_size_is_a_share_or_a_count(test_size, tested):
    assert len(hold_out(LESSONS, 1, test_size, random.Random(0))[0].tested) == tested
