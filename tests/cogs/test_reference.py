"""docs/commands.md, held against the commands, buttons and guards themselves."""

import inspect
import re
from pathlib import Path

from dechaff.config import CATEGORY_KEYS
from tests.cogs.scene import SCAM
from tests.cogs.teaching import live

REFERENCE = (Path(__file__).parents[2] / "docs/commands.md").read_text(encoding="utf-8")
WHO = {"ANYONE": "Anyone", "MODERATOR": "Moderator", "ADMIN": "Manage Server"}


def table(heading):
    """Return the second column of a section's table, by the first."""
    section = REFERENCE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("|")][2:]
    return {first.strip(" `"): second.strip() for first, second in rows}


def who(command):
    return WHO[inspect.getclosurevars(command.callback).nonlocals["need"].name]


def usage(command):
    options = (each.name if each.required else f"[{each.name}]" for each in command.parameters)
    return " ".join([f"/{command.qualified_name}", *options])


async def test_every_command_and_menu_is_listed_with_its_options_and_who_may_use_it(env):
    root, *menus = env.bot.tree.get_commands()
    assert table("Commands") == {usage(command): who(command) for command in root.commands}
    assert table("Menus") == {menu.name: who(menu) for menu in menus}


async def test_every_button_of_a_card_is_listed(scene):
    await scene.stranger.send(scene.general, SCAM)
    shown = {button.label for row in scene.cards()[0].components for button in row.children}
    written = set(re.findall(r'button\(t\("(.+?)"\)', inspect.getsource(live("cards"))))
    assert shown <= written == table("Buttons").keys()


async def test_every_setting_is_listed_under_who_may_change_it(env):
    guard = live("setting_guard")
    anywhere, in_one, guarded = (
        set(re.findall(r"`(\w+)`", cell)) for cell in table("Settings").values()
    )
    assert (anywhere, in_one) == (guard._FOR_MODERATORS, guard._FOR_MODERATORS_IN_ONE_CHANNEL)
    assert guarded == {*live("setting_words").PLAIN_KEYS, *CATEGORY_KEYS} - anywhere - in_one
