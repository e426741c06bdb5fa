"""What the commands share: options, input files, the database and safe printing."""

import sys
import unicodedata
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from dechaff.core.errors import DechaffError

if TYPE_CHECKING:
    from dechaff.config import Config
    from dechaff.store.database import Database

Result = TypeVar("Result")

ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The config file. Without it: DECHAFF_CONFIG, ./config.toml, or the defaults.",
    ),
]
GUILD = typer.Option("--guild", metavar="ID", min=1, max=2**63 - 1, help="The server's ID.")
LabelOption = Annotated[
    str | None,
    typer.Option("--label", metavar="CATEGORY", help="The label of lessons that have none."),
]
NoStarterOption = Annotated[
    bool, typer.Option("--no-starter", help="Leave out the examples that ship with dechaff.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]


def read_config(path: Path | None, *, no_starter: bool = False) -> "Config":
    """Load the config that `--config` names, or the one that is found without it."""
    from dechaff.config import find_config, load_config

    config = load_config(find_config(path))
    if no_starter:
        classifier = config.classifier.model_copy(update={"starter": False})
        return config.model_copy(update={"classifier": classifier})
    return config


def read_file(path: Path) -> tuple[bytes, str]:
    """The bytes and the name that `dechaff.lesson_files` takes. `-` is standard input."""
    from dechaff.lesson_files.rows import MAX_FILE_BYTES

    if str(path) == "-":
        return sys.stdin.buffer.read(MAX_FILE_BYTES + 1), "standard input"
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1), str(path)
    except OSError as error:
        raise DechaffError(f"cannot read {path}: {error.strerror}") from None


def write_file(path: Path, data: bytes, *, force: bool) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    from dechaff.store.files import replacing

    refuse_existing(path, force=force)
    with replacing(path) as partial:
        partial.write_bytes(data)


def refuse_existing(path: Path, *, force: bool) -> None:
    if path.exists() and not force:
        raise DechaffError(f"{path} exists already: choose another name, or add --force")


def with_database(
    location: str, work: Callable[["Database"], Awaitable[Result]], *, create: bool = False
) -> Result:
    """Open the database, do some work on it, and close it."""
    import asyncio

    from dechaff.store.database import Database

    async def session() -> Result:
        database = await Database.open(location, create=create)
        try:
            return await work(database)
        finally:
            await database.close()

    return asyncio.run(session())


def inert(text: str) -> str:
    """Spell out what a terminal would obey or hide: escapes, line ends, direction marks."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or unicodedata.category(char) == "Zs" else ascii(char)[1:-1]
        for char in text
    )


def complain(error: DechaffError) -> None:
    print(*map(inert, f"dechaff: {error}".split("\n")), sep="\n", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
