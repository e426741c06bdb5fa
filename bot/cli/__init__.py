"""The command line, one file a command. Each imports what is slow to load only when it runs."""

import io
import sys
from typing import Annotated

import typer

from dechaff.cli import (
    backup,
    check,
    demo,
    doctor,
    evaluate,
    export,
    init,
    move,
    restore,
    run,
    teach,
)
from dechaff.cli.options import complain
from dechaff.core.errors import DechaffError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(init.init)
app.command()(run.run)
app.command()(doctor.doctor)
app.command()(check.check)
app.command()(teach.teach)
app.command()(evaluate.evaluate)
app.command()(export.export)
app.command()(backup.backup)
app.command()(restore.restore)
app.command()(move.move)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dechaff {version('dechaff')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A Discord moderation bot that removes spam, explains itself and learns from moderators."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show Chinese
    try:
        app(prog_name="dechaff")
    except DechaffError as error:
        complain(error)
        sys.exit(1)
