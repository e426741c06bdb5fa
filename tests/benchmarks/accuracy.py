"""Measure misses, false alarms and catches with default settings, beside scikit-learn.

    python -m tests.benchmarks.accuracy DATA_FOLDER [PART ...]

docs/figures.md names the data and gives the method.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np

from dechaff.core.classifier_settings import ClassifierSettings
from dechaff.core.detector import Detector, Rules
from dechaff.core.lesson import NORMAL, Lesson
from dechaff.core.model import Model
from dechaff.core.post import Post
from dechaff.core.reading import read
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action
from dechaff.starter import load_base
from tests.benchmarks.disguises import DISGUISES

SPAM = ("sms_en", "youtube_en", "discord_en", "telegram_ru", "gambling_zh", "titles_zh", "sms_zh")
ABUSE = ("abuse_en", "abuse_zh")
CHAT = ("chat_en", "chat_zh")
FRESH_SCAMS = Path(__file__).with_name("fresh_scams.txt")
RULES = Rules(Moderation())


@cache
def base(starter=True):
    return load_base(ClassifierSettings(starter=starter))


@cache
def rows(data: Path, name: str) -> list[Lesson]:
    with (data / f"{name}.jsonl").open(encoding="utf-8") as file:
        return [Lesson(row["text"], row["label"]) for row in map(json.loads, file)]


def unwanted(lessons):
    return [lesson for lesson in lessons if lesson.label != NORMAL]


def normal(lessons):
    return [lesson for lesson in lessons if lesson.label == NORMAL]


def texts(lessons):
    return [lesson.text for lesson in lessons]


def full(lessons) -> Iterator[tuple[list[Lesson], list[Lesson]]]:
    for fold in range(3):
        yield [each for line, each in enumerate(lessons) if line % 3 != fold], lessons[fold::3]


def few(lessons) -> Iterator[tuple[list[Lesson], list[Lesson]]]:
    for start in (0, 20, 40):
        taught = unwanted(lessons)[start : start + 20] + normal(lessons)[start : start + 20]
        yield taught, [lesson for lesson in lessons if lesson not in taught]


def missed(unwanted_margins, normal_margins) -> float:
    line = np.percentile(normal_margins, 99, method="higher")
    return 100 * float(np.mean(np.array(unwanted_margins) <= line))


def ours(taught, starter=True):
    model = Model.taught(base(starter), taught)
    return lambda messages: [model.score(read(text)).margin for text in messages]


def word_bayes(taught):
    import jieba
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    jieba.setLogLevel("ERROR")
    words = CountVectorizer(analyzer=lambda text: [w for w in jieba.cut(text.lower()) if w[1:]])
    peer = make_pipeline(words, MultinomialNB())
    peer.fit(texts(taught), [lesson.label != NORMAL for lesson in taught])
    return lambda messages: peer.predict_log_proba(messages) @ [-1, 1]


def character_svm(taught):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True)
    peer = make_pipeline(runs, LinearSVC(random_state=0))
    return peer.fit(texts(taught), [lesson.label != NORMAL for lesson in taught]).decision_function


def row(*cells):
    print(
        "|", " | ".join(f"{c:.1f}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def head(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def misses_table(data, learners):
    def cell(name, splits, learner):
        scorers = ((learner(taught), test) for taught, test in splits(rows(data, name)))
        return mean(
            missed(margins(texts(unwanted(test))), margins(texts(normal(test))))
            for margins, test in scorers
        )

    head("Misses, %", *(f"{s.__name__}: {name}" for s in (full, few) for name in learners))
    for kind, names in (("spam", SPAM), ("abuse", ABUSE)):
        table = [
            [cell(name, splits, each) for splits in (full, few) for each in learners.values()]
            for name in names
        ]
        for name, cells in zip(names, table, strict=True):
            row(name, *cells)
        row(
            f"**{kind}, mean**", *(f"**{mean(column):.1f}**" for column in zip(*table, strict=True))
        )


def misses(data):
    misses_table(data, {"default": ours, "no starter": lambda taught: ours(taught, False)})


def peers(data):
    misses_table(data, {"word NB": word_bayes, "char SVM": character_svm})


def verdicts(taught, messages):
    detector = Detector.taught(base(), taught)
    return [detector.judge(Post(text), RULES) for text in messages]


def share(found, action, counted=lambda verdict: True) -> float:
    return 100 * sum(each.action >= action and counted(each) for each in found) / len(found)


def alarms(data):
    def rates(taught):
        for chat in CHAT:
            found = verdicts(taught, texts(rows(data, chat)))
            yield f"{share(found, Action.FLAG, lambda each: each.category != 'abuse'):.2f}"
            yield f"{share(found, Action.DELETE):.3f}"
            yield f"{share(found, Action.FLAG, lambda each: each.category == 'abuse'):.2f}"

    head("Taught", *(f"{chat}: {x}, %" for chat in CHAT for x in ("hit", "deleted", "abuse")))
    row("nothing", *rates([]))
    for name in SPAM:
        row(f"20 unwanted of {name}", *rates(unwanted(rows(data, name))[:20]))
    for name in SPAM:
        row(f"all of {name}", *rates(rows(data, name)))


def catches(data):
    def report(name, taught, test):
        found = verdicts(taught, texts(unwanted(test) + normal(test)))
        bad, good = found[: len(unwanted(test))], found[len(unwanted(test)) :]
        wrong = [share(good, action) if good else "" for action in (Action.FLAG, Action.DELETE)]
        row(name, share(bad, Action.FLAG), share(bad, Action.DELETE), *wrong)

    head("Messages", "Unwanted: caught, %", "deleted, %", "Normal: hit, %", "deleted, %")
    if FRESH_SCAMS.exists():
        lines = FRESH_SCAMS.read_text(encoding="utf-8").splitlines()
        scams = [Lesson(line.replace("\\n", "\n"), "scam") for line in lines if line]
        report("fresh scams, untaught", [], scams)
        report("fresh scams, taught all of sms_en", rows(data, "sms_en"), scams)
    report("discord_en, untaught", [], rows(data, "discord_en"))
    for name in SPAM:
        report(f"{name}, taught two thirds", *next(full(rows(data, name))))


def disguises(data):
    def padded(joint):
        return lambda text, rng: joint.join([*rng.sample(talk, 3), text, *rng.sample(talk, 3)])

    changes = DISGUISES | {"padded, by lines": padded("\n"), "padded, on one line": padded(" ")}
    extra = {change: {name: [] for name in SPAM} for change in changes}
    for name in SPAM:
        for taught, test in full(rows(data, name)):
            margins, rng = ours(taught), random.Random(0)
            talk, spam = texts(normal(test)), texts(unwanted(test))
            usual = margins(talk)
            plain = missed(margins(spam), usual)
            for change, apply in changes.items():
                changed = margins([apply(text, rng) for text in spam])
                extra[change][name].append(missed(changed, usual) - plain)
    head("More misses than plain, points", *SPAM, "mean")
    for change, by_set in extra.items():
        means = [mean(folds) for folds in by_set.values()]
        row(change, *means, mean(means))


def reword(text: str, rng: random.Random) -> str:
    """Drop, swap or add to one word or Han character in eight, and change the numbers."""
    pieces = re.findall(r"[!-~а-яА-Я]+\s*|.", text, re.DOTALL)
    filler = ("please ", "really ", "just ") if text.isascii() else ("了", "吧", "!")
    for _ in range(max(1, len(pieces) // 8)):
        at = rng.randrange(len(pieces))
        near = pieces[at : at + 2]
        pieces[at : at + 2] = rng.choice(
            [near[1:] or near, near[::-1], [rng.choice(filler), *near]]
        )
    return re.sub(r"\d", lambda _: str(rng.randrange(10)), "".join(pieces))


def rewordings(data):
    head("One lesson of", "Reworded and caught, %", "Caught without the lesson, %")
    rng = random.Random(0)
    for name in SPAM:
        lessons = unwanted(rows(data, name))[:30]
        copies = [[reword(lesson.text, rng) for _ in range(3)] for lesson in lessons]
        after = [
            v for pair in zip(lessons, copies, strict=True) for v in verdicts([pair[0]], pair[1])
        ]
        before = verdicts([], [text for three in copies for text in three])
        row(name, share(after, Action.FLAG), share(before, Action.FLAG))


def calibration(data):
    """Pool the spam sets' held-out thirds, and compare the percentage with the outcome."""
    said, was = [], []
    for name in SPAM:
        for taught, test in full(rows(data, name)):
            model = Model.taught(base(), taught)
            said += [100 - model.explain(read(text)).percentages[NORMAL] for text, _ in test]
            was += [100 * (lesson.label != NORMAL) for lesson in test]
    head("Said to be unwanted, %", "Messages", "Mean said, %", "Really unwanted, %")
    said, was = np.array(said), np.array(was)
    for low, high in ((0, 1), (1, 10), (10, 30), (30, 50), (50, 70), (70, 90), (90, 99), (99, 101)):
        inside = (low <= said) & (said < high)
        row(f"{low}–{min(high, 100)}", str(inside.sum()), said[inside].mean(), was[inside].mean())


PARTS = {
    part.__name__: part
    for part in (misses, peers, alarms, catches, disguises, rewordings, calibration)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of .jsonl sets")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.data)


if __name__ == "__main__":
    main()
