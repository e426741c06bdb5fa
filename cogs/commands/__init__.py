"""Slash commands and context menus."""

from discord import app_commands

from dechaff.cogs.commands import forget, lessons, menus, review, setup, status, teach, trial

root = app_commands.Group(name="dechaff", description="Spam filter", guild_only=True)
root.add_command(review.review)
root.add_command(teach.teach)
root.add_command(forget.forget)
root.add_command(lessons.lessons)
root.add_command(trial.test)
root.add_command(setup.setup)
root.add_command(status.status)


def register(tree: app_commands.CommandTree) -> None:
    for command in (root, *menus.MENUS):
        tree.add_command(command)
