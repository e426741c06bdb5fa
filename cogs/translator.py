"""Our commands' names and descriptions, in each reader's language."""

from typing import Any

import discord
from discord import app_commands
from discord.app_commands import TranslationContextLocation as Location

from dechaff.locales import CATALOGUES, Key, translator


def key_of(english: str, context: app_commands.TranslationContextTypes) -> Key:
    """Names have rules of their own, so they are kept apart from the same word as a label."""
    if context.location == Location.parameter_name:
        return "option", english
    if context.location in (Location.command_name, Location.group_name):
        return "menu" if isinstance(context.data, app_commands.ContextMenu) else "command", english
    return None, english


class Translator(app_commands.Translator):
    """Answers None for whatever is not dechaff's, so a host's translator can ask it first."""

    def __init__(self, tree: app_commands.CommandTree[Any]) -> None:
        self._tree = tree

    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        if locale.value not in CATALOGUES or not self._is_ours(context.data):
            return None
        return translator(locale.value).messages.get(key_of(string.message, context))

    def _is_ours(self, part: object) -> bool:
        if isinstance(part, app_commands.Choice):  # it does not know its command
            return any(
                part is choice
                for command in self._tree.walk_commands()
                if isinstance(command, app_commands.Command) and self._is_ours(command)
                for parameter in command.parameters
                for choice in parameter.choices
            )
        owner = part.command if isinstance(part, app_commands.Parameter) else part
        return str(getattr(owner, "module", "")).startswith("dechaff.cogs.")
