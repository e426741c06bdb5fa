"""Plays the scene and then, at a terminal, hands the server over."""

import asyncio
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from dechaff.config import load_config
from dechaff.core.errors import DechaffError
from dechaff.demo import scene
from dechaff.demo.screen import Screen
from dechaff.demo.stage import Stage

_MAX_CHARACTERS = 2000
_HELP = """\
Type a message to post it as a newcomer. Or, as the moderator:
  /teach CATEGORY TEXT   teach an example of normal, spam, scam or a new name
  /test TEXT             ask what would happen to a text, and why
  /press BUTTON          on the last card or reply, as in /press not spam
  /forget TEXT   /lessons   /help   /quit"""


def run(config_path: Path | None, *, interactive: bool) -> None:
    load_config(config_path)  # so that a mistake in it is reported before anything starts
    screen = Screen(paced=interactive)
    with TemporaryDirectory(prefix="dechaff-demo-") as folder, asyncio.Runner() as runner:
        stage = Stage(screen, config_path, Path(folder, "demo.db"))
        try:
            with screen.console.status("Starting the bot"):
                runner.run(stage.open())
            runner.run(scene.play(stage))
            if interactive:
                _converse(runner, stage)
        except (KeyboardInterrupt, EOFError):
            pass
        finally:
            runner.run(stage.close())
    screen.note("\nTo run it in your own server: dechaff init, then dechaff run.")


def _converse(runner: asyncio.Runner, stage: Stage) -> None:
    with suppress(ImportError):  # Windows has none
        import readline  # noqa: F401 - gives `input` a history, and editing of wide characters
    screen = stage.screen
    screen.heading("Your turn")
    screen.paced = False
    screen.note(_HELP)
    while (line := input("\n> ").strip()) not in ("/quit", "/exit"):
        try:
            runner.run(_obey(stage, line))
        except DechaffError as error:
            screen.note(str(error))


async def _obey(stage: Stage, line: str) -> None:
    if len(line) > _MAX_CHARACTERS:
        raise DechaffError(f"Discord takes {_MAX_CHARACTERS:,} characters at most.")
    match line.replace("/dechaff ", "/", line.startswith("/")).split(maxsplit=1):
        case []:
            pass
        case ["/teach", rest] if len(words := rest.split(maxsplit=1)) == 2:
            await stage.command("teach", text=words[1], category=words[0])
        case ["/test" | "/forget" as command, text]:
            await stage.command(command[1:], text=text)
        case ["/lessons"]:
            await stage.command("lessons")
        case ["/press", label]:
            await stage.press(label)
        case [first, *_] if first.startswith("/"):
            stage.screen.note(_HELP)
        case _:  # as a new member each time, or three strikes would end the demo in a timeout
            await stage.post(stage.newcomer("you"), line)
