"""`dechaff init`"""

import json
import os
import sys
from pathlib import Path

from dechaff.cli.options import ConfigOption, ForceOption, refuse_existing, write_file

_TEMPLATE = """\
# config.example.toml explains every key. The token goes in DISCORD_TOKEN, never in this file.

# A SQLite file, relative to this one, or a postgresql:// URL.
database = {database}

# Whether moderators may teach the model from members' own messages.
learn_from_members = {learn}

[defaults]
# "watch" only reports what it would delete; "enforce" deletes.
mode = "{mode}"
"""
_POLICY = """
Moderators can always type or import lessons. Learning from members' own messages is different:
Discord's Developer Policy forbids training models on them without Discord's permission, and it
binds whoever owns the bot."""
_NEXT = """
Wrote {path}. Next:
  1. Make a bot at https://discord.com/developers/applications, with Message Content Intent on.
  2. Put its token in the DISCORD_TOKEN environment variable.
  3. Start `dechaff run{option}`, and open the invite link that it prints.
  4. In your server, use /dechaff setup."""


def init(config: ConfigOption = None, force: ForceOption = False) -> None:
    """Ask a few questions and write a config file."""
    path = config or Path(os.environ.get("DECHAFF_CONFIG") or "config.toml")
    refuse_existing(path, force=force)
    enforce = _confirm("Delete spam from the start, rather than only report it at first?")
    print(_POLICY)
    learn = _confirm("Learn from members' messages?")
    text = _TEMPLATE.format(
        database=json.dumps(_ask_database(), ensure_ascii=False),
        learn=json.dumps(learn),
        mode="enforce" if enforce else "watch",
    )
    write_file(path, text.encode(), force=force)
    print(_NEXT.format(path=path, option=f" --config {path}" if config else ""))


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:  # nobody is there to answer, so the default serves
        print()
        return ""


def _confirm(question: str) -> bool:
    while (answer := _ask(f"{question} [y/N] ").lower()) not in ("", "n", "no", "y", "yes"):
        print("Answer y or n.", file=sys.stderr)
    return answer.startswith("y")


def _ask_database() -> str:
    from pydantic import ValidationError

    from dechaff.config import Config
    from dechaff.config.mistakes import remedy

    while True:
        answer = _ask("\nDatabase: a file, or a postgresql:// URL [dechaff.db] ") or "dechaff.db"
        try:
            Config(database=answer)
        except ValidationError as failure:
            print(remedy(failure.errors()[0]), file=sys.stderr)
        else:
            return answer
