"""Slash commands and context menus."""

import logging

from discord import app_commands

from dechaff.cogs.commands import (
    allow,
    erase,
    export,
    forget,
    importing,
    lessons,
    log,
    menus,
    my_data,
    pause,
    review,
    rollback,
    set_,
    setup,
    stats,
    status,
    teach,
    teach_channel,
    trial,
    unset,
)

root = app_commands.Group(name="dechaff", description="Spam filter", guild_only=True)
root.add_command(review.review)
root.add_command(teach.teach)
root.add_command(forget.forget)
root.add_command(lessons.lessons)
root.add_command(trial.test)
root.add_command(setup.setup)
root.add_command(status.status)
root.add_command(set_.set_)
root.add_command(unset.unset)
root.add_command(allow.allow)
root.add_command(pause.pause)
root.add_command(pause.resume)
root.add_command(stats.stats)
root.add_command(teach_channel.teach_channel)
root.add_command(rollback.rollback)
root.add_command(log.log)
root.add_command(export.export)
root.add_command(importing.import_lessons)
root.add_command(my_data.my_data)
root.add_command(erase.erase)


def register(tree: app_commands.CommandTree) -> None:
    for command in (root, *menus.MENUS):
        # Left unsaid, they would be offered wherever the application or a host's tree allows.
        command.allowed_installs = app_commands.AppInstallationType(guild=True, user=False)
        command.allowed_contexts = app_commands.AppCommandContext(
            guild=True, dm_channel=False, private_channel=False
        )
    tree.add_command(root)
    for menu in menus.MENUS:
        try:
            tree.add_command(menu)
        except (app_commands.CommandLimitReached, app_commands.CommandAlreadyRegistered) as error:
            # A host bot has menus of its own. That is no reason to go without moderation.
            logging.getLogger(__name__).warning("Left out the menu %r: %s", menu.name, error)
