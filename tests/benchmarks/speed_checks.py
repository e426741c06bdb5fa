"""The rows of the speed benchmark that call the detector itself. Times are CPU time."""

import gc
import random
import time
from functools import partial
from statistics import median

from dechaff.core.detector import Detector
from dechaff.core.lesson import Lesson
from dechaff.core.post import Post, Standing
from tests.benchmarks.accuracy import RULES, base, rows, texts
from tests.benchmarks.speed_inputs import (
    AUTHORS,
    CHANNELS,
    LANGUAGES,
    LESSONS,
    Figure,
    hostile_texts,
    many_lessons,
    talk,
    taught,
)

_TURN = 500  # messages that one runner takes before the next has its turn
_STANDINGS = (Standing.STRANGER, Standing.MEMBER, Standing.REGULAR, Standing.REGULAR)


def posts(messages):
    """One a second, from a busy server's members."""
    rng = random.Random(0)
    authors = rng.choices(range(AUTHORS), k=len(messages))
    return [
        Post(text, number, rng.randrange(CHANNELS), author, number, _STANDINGS[author % 4])
        for number, (text, author) in enumerate(zip(messages, authors, strict=True), 1)
    ]


def seconds(work, *arguments):
    start = time.thread_time()
    work(*arguments)
    return time.thread_time() - start


def race(runners, messages):
    """Return each runner's mean microseconds. They take turns, so that noise falls on all."""
    sent, spent = posts(messages), [0.0] * len(runners)
    gc.collect()
    gc.freeze()  # as the bot does; it also spares each runner the others' models
    for start in range(0, len(sent), _TURN):
        for index, runner in enumerate(runners):
            spent[index] += seconds(list, map(runner, sent[start : start + _TURN]))
    gc.unfreeze()
    return [1e6 * each / len(sent) for each in spent]


def judge(detector):
    return lambda post: detector.judge(post, RULES, live=True)


def peers(lessons, language):
    import jieba
    from river import feature_extraction, naive_bayes
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    jieba.setLogLevel("ERROR")
    cut = {"tokenizer": jieba.lcut} if language == "zh" else {}
    river = feature_extraction.BagOfWords(**cut) | naive_bayes.MultinomialNB()
    for text, label in lessons:
        river.learn_one(text, label)
    words = CountVectorizer(**cut, token_pattern=None) if cut else CountVectorizer()
    scikit = make_pipeline(words, MultinomialNB()).fit(*zip(*lessons, strict=True))
    return (
        lambda post: river.predict_proba_one(post.text),
        lambda post: scikit.predict_proba([post.text]),
    )


def check(data):
    for name, language in LANGUAGES.items():
        lessons = taught(data, language)
        others = peers(lessons, language)
        held_out = texts(rows(data, f"sms_{language}")[LESSONS:])
        for kind, messages in (("chat", talk(data, language)[:8000]), ("SMS", held_out)):
            ours, river, scikit = race([judge(Detector.taught(base(), lessons)), *others], messages)
            for peer, theirs, least in (("river", river, 2), ("scikit-learn", scikit, 10)):
                behind = f"{ours:.1f} µs against {theirs:.1f}"
                yield Figure(
                    f"{name} {kind}, speed against {peer}", theirs / ours, "×", behind, least
                )


def growth(data):
    lessons = many_lessons(data, 50_000)
    small, large = (Detector.taught(base(), lessons[:count]) for count in (500, 50_000))
    for name, language in LANGUAGES.items():
        few, many = race([judge(small), judge(large)], talk(data, language)[:8000])
        what = f"{name} check, time at 50,000 lessons against 500"
        yield Figure(what, many / few, "×", f"{many:.1f} µs against {few:.1f}", most=1.5)
    fresh = [text for language in LANGUAGES.values() for text in talk(data, language)[-20:]]
    learning = [1000 * seconds(large.learn, Lesson(text, "spam")) for text in fresh]
    behind = f"median {median(learning):.1f} ms"
    yield Figure("Slowest of 40 lessons into the model, at 50,000", max(learning), "ms", behind)
    yield Figure("The refit that follows, in a thread", seconds(large.model.refit_job()), "s")


def hostile(data):
    detector = Detector.taught(base(), many_lessons(data, LESSONS))

    def slowest(work, length):
        times = {name: 1000 * seconds(work, text) for name, text in hostile_texts(length)}
        return max((took, name) for name, took in times.items())

    def checked(text):
        detector.judge(Post(text), RULES, live=True)

    slowest(checked, 500)
    short, _ = slowest(checked, 1000)
    full, name = slowest(checked, 4000)
    yield Figure("Worst check of 4,000 characters", full, "ms", name, most=50)
    yield Figure("Its time for a character, against 1,000", full / short / 4, "×", "1 is linear")
    longest, name = slowest(checked, 20_000)
    yield Figure("Worst check of 20,000, the most that is read", longest, "ms", name, most=50)
    explaining, name = slowest(partial(detector.explain, rules=RULES), 3999)
    yield Figure("Worst explanation of 4,000 characters", explaining, "ms", name, most=50)
