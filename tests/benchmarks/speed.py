"""Measure speed and memory against their targets, with the peers in the same run.

    python -m tests.benchmarks.speed [--data FOLDER] [ROW ...]

`whole_fleet` takes about ten minutes, so it runs only when named. docs/figures.md gives the method.
"""

import argparse
import asyncio
import inspect
from pathlib import Path

from tests.benchmarks import speed_bot, speed_checks
from tests.benchmarks.live import DATA

ROWS = {
    row.__name__: row
    for row in (
        speed_checks.check,
        speed_bot.chat,
        speed_bot.deletion,
        speed_checks.growth,
        speed_checks.hostile,
        speed_bot.stalls,
        speed_bot.start,
        speed_bot.memory,
        speed_bot.fleet,
        speed_bot.whole_fleet,
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of .jsonl sets")
    parser.add_argument(
        "rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all but the last"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    if not (arguments.data / "chat_en.jsonl").exists():
        parser.error(f"{arguments.data} does not hold the data: name its folder with --data")
    print("| Row | What | Figure | Target | Behind it |\n|---|---|---|---|---|")
    for name in arguments.rows or [*ROWS][:-1]:
        figures = ROWS[name](arguments.data)
        for figure in asyncio.run(figures) if inspect.iscoroutine(figures) else figures:
            print(f"| {name} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
