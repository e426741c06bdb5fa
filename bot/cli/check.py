"""`dechaff check`"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dechaff.cli.options import (
    GUILD,
    ConfigOption,
    JsonOption,
    LabelOption,
    NoStarterOption,
    counted,
    inert,
    read_config,
    read_file,
)
from dechaff.core.errors import DechaffError
from dechaff.core.verdict import Action, Explanation, Verdict

if TYPE_CHECKING:
    from dechaff.lesson_files import Row

_SHOWN_CHARACTERS = 200
_COLOURS = {Action.ALLOW: "green", Action.FLAG: "yellow", Action.DELETE: "red"}


def check(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="One message.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            "--file",
            metavar="FILE",
            help="Messages as JSON Lines, CSV or one a line; - for standard input. "
            "Rows with author and second also go through the burst rules.",
        ),
    ] = None,
    lessons: Annotated[
        list[Path] | None,
        typer.Option("--lessons", metavar="FILE", help="Teach these first, storing nothing."),
    ] = None,
    label: LabelOption = None,
    guild: Annotated[int | None, GUILD] = None,
    no_starter: NoStarterOption = False,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """Explain what enforce mode would do to a stranger's message."""
    from dechaff.cli.replay import Replay, with_progress
    from dechaff.lesson_files import read_lessons

    if label is not None and not lessons:
        raise DechaffError("--label is for the lessons in a --lessons file")
    loaded = read_config(config, no_starter=no_starter)
    rows = _rows(text, file)
    taught = [lesson for path in lessons or () for lesson in read_lessons(*read_file(path), label)]
    replay = Replay(loaded, guild, taught)
    verdicts = replay.judge(rows)
    shown = rows if sys.stdout.isatty() else with_progress(rows, "Explaining")
    for row, verdict in zip(shown, verdicts, strict=True):
        (_print_json if as_json else _print_text)(row, verdict, replay.explain(row))
    if file and not as_json:
        totals = Counter(verdict.action for verdict in verdicts)
        tally = ", ".join(f"{totals[action]:,} {action}" for action in Action)
        print(f"{counted(len(rows), 'message')}: {tally}")


def _rows(text: str | None, file: Path | None) -> "list[Row]":
    from dechaff.lesson_files import Row, read_rows

    if file is not None and text is None:
        return read_rows(*read_file(file))
    if text is not None and file is None:
        return [Row(text.encode(errors="replace").decode())]
    raise DechaffError('give either one message, as in `dechaff check "hello"`, or --file FILE')


def _print_json(row: "Row", verdict: Verdict, explanation: Explanation) -> None:
    record = {
        "action": str(verdict.action),
        "category": verdict.category,
        "margin": verdict.margin,
        "flag_margin": verdict.thresholds.flag,
        "delete_margin": verdict.thresholds.delete,
        "language": verdict.language,
        "percentages": explanation.percentages,
        "words": explanation.words,
        "signals": [
            signal._asdict() | {"action": str(signal.action)} for signal in verdict.signals
        ],
        "label": row.label,
        "text": row.text,
    }
    sys.stdout.write(json.dumps(record) + "\n")  # all ASCII, so inert in a terminal too


def _print_text(row: "Row", verdict: Verdict, explanation: Explanation) -> None:
    cut = "…" if len(row.text) > _SHOWN_CHARACTERS else ""
    shares = sorted(explanation.percentages.items(), key=lambda share: -share[1])
    flag, delete = verdict.thresholds
    details = {
        "category": f"{verdict.category}, margin {verdict.margin:.2f} "
        f"(flag at {flag:.2f}, delete at {delete:.2f})",
        "chances": ", ".join(f"{name} {share:.0f}%" for name, share in shares if share >= 0.5),
        "words": ", ".join(f"{word} {weight:+.2f}" for word, weight in explanation.words),
        "checks": ", ".join(
            f"{signal.check} ({signal.detail})" if signal.detail else signal.check
            for signal in verdict.signals
        ),
    }
    action = typer.style(f"{verdict.action!s:<7}", fg=_COLOURS[verdict.action], bold=True)
    lines = [f"  {name:<9}{inert(detail)}" for name, detail in details.items() if detail]
    typer.echo("\n".join([action + inert(row.text[:_SHOWN_CHARACTERS]) + cut, *lines]))
