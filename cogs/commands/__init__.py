"""Slash commands and context menus."""

from discord import app_commands

from dechaff.cogs.commands import menus, review

root = app_commands.Group(name="dechaff", description="Spam filter", guild_only=True)
root.add_command(review.review)


def register(tree: app_commands.CommandTree) -> None:
    for command in (root, *menus.MENUS):
        tree.add_command(command)
