"""Discord's messages, cards and buttons, drawn in a terminal."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

import discord
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

_WIDTH = 100
_NAME_WIDTH = 10
_FATES = {"allowed": "green", "flagged": "bold yellow", "deleted": "bold red"}
_MARKUP = re.compile(
    r"\\(?P<escaped>.)|(?P<bold>\*\*)|`(?P<code>[^`]*)`|<(?P<sign>[@#])(?P<id>\d+)>"
    r"|<t:(?P<time>\d+):\w>|(?P<quote>^>+ )|^-# | · \[[^\]]*\]\(https:\S*\)",
    re.MULTILINE,
)


class Control(NamedTuple):
    """A button, or one option of a picker."""

    label: str
    custom_id: str | None
    value: str | None = None


def controls(message: discord.Message) -> Iterator[Control]:
    for row in message.components:
        for it in row.children if isinstance(row, discord.ActionRow) else ():
            if isinstance(it, discord.Button):
                yield Control(it.label or "", it.custom_id)
            elif isinstance(it, discord.SelectMenu):
                yield from (Control(one.label, it.custom_id, one.value) for one in it.options)


def _plain(text: str) -> str:
    return "".join(char for char in text if char.isprintable() or char == "\n")


class Screen:
    def __init__(self, *, paced: bool) -> None:
        self.console = Console(highlight=False)
        self.console.width = min(self.console.width, _WIDTH)
        self.names: dict[int, str] = {}
        self.paced = paced

    def heading(self, title: str) -> None:
        self._pause(1)
        self.console.print()
        self.console.rule(Text(title, "bold"), align="left", style="dim")

    def note(self, text: str) -> None:
        self.console.print(Text(_plain(text)))

    def post(self, author_id: int, text: str, fate: str) -> None:
        said = Text(_plain(text), "strike dim" if fate == "deleted" else "")
        self._line(self.names[author_id], said, Text(fate, _FATES[fate]))

    def deed(self, text: str) -> None:
        self._line("moderator", Text(_plain(text), "magenta"), Text())

    def reply(self, message: discord.Message) -> None:
        self._panel(message, "only the moderator sees this", brief=False)

    def message(self, message: discord.Message, *, brief: bool) -> None:
        self._panel(message, f"#{self.names[message.channel.id]}", brief=brief)

    def _line(self, name: str, text: Text, fate: Text) -> None:
        row = Table.grid(padding=(0, 1), expand=True)
        row.add_column(width=_NAME_WIDTH, justify="right", style="bold cyan")
        row.add_column(ratio=1, overflow="fold")
        row.add_column(width=8, justify="right")
        row.add_row(name, text, fate)
        self._pause(0.3)
        self.console.print(row)

    def _panel(self, message: discord.Message, where: str, *, brief: bool) -> None:
        """`brief` leaves out a card's text, its short fields and its buttons."""
        parts: list[RenderableType] = [self._text(message.content)] if message.content else []
        colour = "dim"
        for embed in message.embeds:
            colour = str(embed.colour or colour)
            parts += [Text(embed.title, "bold")] if embed.title else []
            parts += [self._text(embed.description)] if embed.description and not brief else []
            fields = Table.grid(padding=(0, 2))
            fields.add_column(style="dim", max_width=16)
            fields.add_column(overflow="fold")
            for field in embed.fields:
                if not (brief and field.inline):
                    fields.add_row(Text(field.name or ""), self._text(field.value or ""))
            parts.append(fields)
        if not brief:
            labels = [Text(f"[{_plain(it.label)[:24]}]", "blue") for it in controls(message)]
            parts += self._in_rows(labels)
        title = Text(f"dechaff · {where}", "default")
        panel = Panel(Group(*parts), title=title, title_align="left", border_style=colour)
        self.console.print(Padding(panel, (0, 0, 0, _NAME_WIDTH + 1)))
        self._pause(0.5)

    def _in_rows(self, labels: list[Text]) -> list[Text]:
        """Wrap between buttons, never inside one."""
        room, rows = self.console.width - _NAME_WIDTH - 5, list[Text]()
        for label in labels:
            if rows and rows[-1].cell_len + label.cell_len < room:
                rows[-1].append(" ").append(label)
            else:
                rows.append(label)
        return rows

    def _text(self, markup: str) -> Text:
        text, bold, done, markup = Text(), False, 0, _plain(markup)
        for found in _MARKUP.finditer(markup):
            text.append(markup[done : found.start()] + (found["escaped"] or ""), "bold" * bold)
            bold, done = bold != bool(found["bold"]), found.end()
            if found["id"]:
                text.append(found["sign"] + self.names.get(int(found["id"]), "someone"), "cyan")
            elif found["time"]:
                text.append(time.strftime("%d %b %H:%M", time.gmtime(int(found["time"]))))
            else:
                text.append("▎" if found["quote"] else found["code"] or "", "dim")
        return text.append(markup[done:])

    def _pause(self, seconds: float) -> None:
        if self.paced:
            time.sleep(seconds)
