"""`dechaff evaluate`"""

import json
import random
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dechaff.cli.options import (
    ConfigOption,
    ForceOption,
    JsonOption,
    LabelOption,
    NoStarterOption,
    inert,
    read_config,
    read_file,
    refuse_existing,
    write_file,
)
from dechaff.core.errors import DechaffError

if TYPE_CHECKING:
    from dechaff.core.lesson import Lesson
    from dechaff.evaluation.splits import Split
    from dechaff.evaluation.summary import Summary
    from dechaff.evaluation.wording import Table

_MOST_ROUNDS = 100
_QUIET_SECONDS = 2
_SHOWN_CHARACTERS = 200


class Method(StrEnum):
    KFOLD = "kfold"
    HOLDOUT = "holdout"
    BOOTSTRAP = "bootstrap"


def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Labelled messages, as JSON Lines or CSV."),
    ],
    method: Annotated[Method, typer.Option(help="How to split the messages.")] = Method.KFOLD,
    folds: Annotated[
        int | None, typer.Option(min=2, max=_MOST_ROUNDS, help="For kfold; 5 if not given.")
    ] = None,
    repeats: Annotated[
        int | None,
        typer.Option(min=1, max=_MOST_ROUNDS, help="For holdout and bootstrap; 10 if not given."),
    ] = None,
    test_size: Annotated[
        float | None,
        typer.Option(
            help="For holdout: a share below 1, or a number of messages; 0.2 if not given."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same splits.")] = 0,
    mistakes: Annotated[int, typer.Option(min=0, help="How many of each kind to print.")] = 10,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one HTML page, with plots.")
    ] = None,
    force: ForceOption = False,
    label: LabelOption = None,
    no_starter: NoStarterOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Measure the detector on labelled messages, and recommend thresholds."""
    from dechaff.config import resolve
    from dechaff.core.detector import Rules
    from dechaff.evaluation.summary import Setup, distinct, run, summarise
    from dechaff.lesson_files import read_lessons
    from dechaff.starter import load_base

    if report:
        _check_report(report, force=force)
    loaded = read_config(config, no_starter=no_starter)
    given = [lesson for path in files for lesson in read_lessons(*read_file(path), label)]
    lessons = distinct(given)
    splits = _splits(lessons, method, folds, repeats, test_size, random.Random(seed))
    rules = Rules(resolve(loaded, 0, [], {}).settings)
    setup = Setup(
        method=method.value,
        rounds=len(splits),
        seed=seed,
        messages=len(lessons),
        repeats_dropped=len(given) - len(lessons),
        classifier=loaded.classifier.method,
        starter=loaded.classifier.starter,
        level=rules.settings.level,
    )
    progress = _progress()
    base = load_base(loaded.classifier)
    outcomes, curve = run(splits, base, rules, with_curve=bool(report), progress=progress)
    summary = summarise(setup, outcomes, curve)
    if as_json:
        print(json.dumps(asdict(summary)))  # all ASCII, so inert in a terminal too
    else:
        _print_summary(summary, mistakes)
    if report:
        from dechaff.evaluation.page import render

        write_file(report, render(summary, outcomes).encode(errors="replace"), force=force)
        print(f"Wrote {report}", file=sys.stderr)


def _check_report(report: Path, *, force: bool) -> None:
    """Refuse before the long work rather than after it."""
    refuse_existing(report, force=force)
    if not report.parent.is_dir():
        raise DechaffError(f"cannot write {report}: there is no folder {report.parent}")


def _splits(
    lessons: "list[Lesson]",
    method: Method,
    folds: int | None,
    repeats: int | None,
    test_size: float | None,
    rng: random.Random,
) -> "list[Split]":
    from dechaff.evaluation import splits

    for option, value, methods in (
        ("--folds", folds, [Method.KFOLD]),
        ("--repeats", repeats, [Method.HOLDOUT, Method.BOOTSTRAP]),
        ("--test-size", test_size, [Method.HOLDOUT]),
    ):
        if value is not None and method not in methods:
            raise DechaffError(f"{option} is for --method {' or '.join(methods)}")
    if method == Method.KFOLD:
        return splits.k_fold(lessons, folds or min(5, len(lessons)), rng)
    if method == Method.HOLDOUT:
        return splits.hold_out(lessons, repeats or 10, 0.2 if test_size is None else test_size, rng)
    return splits.bootstrap(lessons, repeats or 10, rng)


def _progress() -> Callable[[int, int], None]:
    """One line that a terminal rewrites; elsewhere a line a round, once the work proves long."""
    started = time.monotonic()

    def show(done: int, total: int) -> None:
        line = f"Round {done} of {total} done"
        if sys.stderr.isatty():
            print((line if done < total else "").ljust(30), end="\r", file=sys.stderr, flush=True)
        elif time.monotonic() - started > _QUIET_SECONDS:
            print(line, file=sys.stderr)

    return show


def _print_summary(summary: "Summary", most_mistakes: int) -> None:
    from dechaff.evaluation import wording

    print(wording.setup_line(summary), end="\n\n")
    for name, figure, remark in wording.headlines(summary):
        print(f"{name:<13}{figure:>7}  {remark}")
    for table in wording.tables(summary):
        _print_table(table)
    for title, mistakes in wording.mistake_lists(summary).items():
        shown = f", the worst {most_mistakes} shown" if len(mistakes) > most_mistakes else ""
        typer.secho(f"\n{title}: {len(mistakes):,}{shown}", bold=True)
        for mistake in mistakes[:most_mistakes]:
            cut = "…" if len(mistake.text) > _SHOWN_CHARACTERS else ""
            words = ", ".join(f"{word} {weight:+.2f}" for word, weight in mistake.words)
            print(f"  {inert(mistake.text[:_SHOWN_CHARACTERS])}{cut}")
            print(f"    {wording.mistake_line(mistake)}\n    {inert(words) or 'no telling words'}")
    typer.secho("\nRecommendation", bold=True)
    print(wording.advice(summary))


def _print_table(table: "Table") -> None:
    from rich.cells import cell_len  # a category may be named in Chinese

    typer.secho(f"\n{table.title}", bold=True)
    print(table.note)
    rows = [table.header, *table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]
        print("  " + "  ".join(cells).rstrip())
