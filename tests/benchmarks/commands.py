"""CPU time and peak memory of each command, on made-up lessons of growing number.

python -m tests.benchmarks.commands [LESSONS ...]
"""

import os
import random
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from dechaff.core.lesson import Lesson
from dechaff.lesson_files import write_lessons

COMMANDS = [
    "--version",
    "init",
    "check hello",
    "check 今晚一起打游戏吗",
    "teach --guild 1 lessons.jsonl",
    "check hello --guild 1",
    "check --file lessons.jsonl --json",
    "export --guild 1 out.csv",
    "backup saved.db",
    "restore saved.db",
]


def made_up_lessons(count):
    """Each joins the halves of two starter messages, so that no cache has seen it whole."""
    corpus = Path(str(files("dechaff.starter"))) / "corpus"
    groups = [
        (path.parent.name, [line for line in path.read_text("utf-8").splitlines() if line])
        for path in sorted(corpus.glob("*/*.txt"))
    ]
    chance = random.Random(0)
    for label, lines in chance.choices(groups, k=count):
        one, other = chance.sample(lines, 2)
        yield Lesson(one[: len(one) // 2] + other[len(other) // 2 :], label)


def measure(command, folder):
    process = subprocess.Popen(
        [sys.executable, "-m", "dechaff", *command.split()],
        cwd=folder,
        env=os.environ | {"DECHAFF_CONFIG": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dechaff {command} failed")
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {usage.ru_maxrss // 1024} MB"


def main():
    counts = [int(count) for count in sys.argv[1:]] or [5_000, 50_000]
    columns = []
    for count in counts:
        with TemporaryDirectory() as folder:
            Path(folder, "lessons.jsonl").write_bytes(
                write_lessons(made_up_lessons(count), "jsonl")
            )
            columns.append([measure(command, folder) for command in COMMANDS])
    print("| Command |", *(f"{count:,} lessons |" for count in counts))
    print("|---" * (len(counts) + 1) + "|")
    for command, *cells in zip(COMMANDS, *columns, strict=True):
        print(f"| `dechaff {command}` |", *(f"{cell} |" for cell in cells))


if __name__ == "__main__":
    main()
