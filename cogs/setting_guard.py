"""Who may change which setting, and which values make sense in this server."""

from collections.abc import Iterable
from typing import Any

import discord

from dechaff.cogs import setting_words as words
from dechaff.cogs.caller import Caller, Need, Refusal
from dechaff.cogs.places import Channel, chain_of, log_channel
from dechaff.core.lesson import NORMAL
from dechaff.service import settings
from dechaff.service.preview import proposed
from dechaff.service.settings import Values

# Any other key could switch protection off unnoticed, remove or time out at will, message members
# or destroy evidence, so it needs Manage Server. A pause is announced.
_FOR_MODERATORS = {
    *("log_channel", "paused", "level", "language"),
    *("allowed_domains", "blocked_domains", "allowed_invites", "blocked_invites"),
}
_FOR_MODERATORS_IN_ONE_CHANNEL = {"exempt", "strongest_action", "bursts", "pictures", "repetition"}
MAX_ENTRIES = 1000  # longer lists belong in a file


def categories(caller: Caller) -> list[str]:
    """Return the categories that a verdict can have. The link and burst checks use two."""
    return sorted({*caller.server.detector.model.categories, "scam", "spam"} - {NORMAL})


def chain_at(caller: Caller, scope: int) -> list[int]:
    """Return a scope's chain, if the caller can see it. A deleted channel's is its own ID."""
    place = caller.guild.get_channel_or_thread(scope)
    if place and not place.permissions_for(caller.member).view_channel:
        raise Refusal(caller.t("You cannot see that channel."))
    return chain_of(place) or ([scope] if scope else [])


def authorise(caller: Caller, scope: int, keys: Iterable[str]) -> None:
    t = caller.t
    chain_at(caller, scope)
    place = caller.guild.get_channel_or_thread(scope)
    in_one_channel = place is not None and not isinstance(place, discord.CategoryChannel)
    for key in () if caller.has(Need.ADMIN) else keys:
        if words.field_of(key) in _FOR_MODERATORS_IN_ONE_CHANNEL:
            if not in_one_channel:
                raise Refusal(
                    t(
                        "Changing “{setting}” in more than one channel needs the Manage Server "
                        "permission.",
                        setting=words.name(t, key),
                    )
                )
        elif key not in _FOR_MODERATORS:
            raise Refusal(
                t(
                    "Changing “{setting}” needs the Manage Server permission.",
                    setting=words.name(t, key),
                )
            )


def check(caller: Caller, scope: int, values: Values) -> None:
    """Refuse a change that the caller may not make, or that could only be a slip."""
    t = caller.t
    authorise(caller, scope, values)
    for key, value in values.items():
        if value is None:
            continue
        if key == "moderator_role" and scope:
            raise Refusal(t("The moderator role is for the whole server: leave the channel out."))
        if isinstance(value, list) and len(value) > MAX_ENTRIES:
            raise Refusal(
                t(
                    "A list holds at most {count} entries here. The config can name a file of "
                    "more.",
                    count=MAX_ENTRIES,
                )
            )
        if "." in key and key.split(".")[1] not in categories(caller):
            raise Refusal(t("There is no such category. Pick one from the list as you type."))
        if key.endswith("_domains"):
            _check_domains(caller, _added(caller, scope, key, value))
        if key.endswith("_margin"):
            _check_order(caller, scope, key, values)
        if words.points_to(key):
            for target_id in _added(caller, scope, key, value):
                _check_target(caller, key, target_id)


def _added(caller: Caller, scope: int, key: str, value: object) -> set[Any]:
    """What a list already holds is not checked again."""
    if not isinstance(value, list):
        return {value}
    return set(value) - settings.entries(caller.server, chain_at(caller, scope), key)


def _check_domains(caller: Caller, domains: Iterable[str]) -> None:
    """A slip such as `bad com` would otherwise cover half of the web."""
    for domain in domains:
        if "." not in domain:
            raise Refusal(
                caller.t(
                    "That would cover every site that ends in `.{ending}`. Give a whole domain.",
                    ending=domain,
                )
            )


def _check_order(caller: Caller, scope: int, key: str, values: Values) -> None:
    after = proposed(caller.server, chain_at(caller, scope), scope, values)
    stem = key.removesuffix(words.field_of(key))
    flag, delete = (settings.value_of(after, f"{stem}{to}_margin") for to in ("flag", "delete"))
    if flag is not None and delete is not None and flag > delete:
        raise Refusal(
            caller.t(
                "The margin to flag at ({flag}) must not be above the one to remove at ({delete}).",
                flag=f"{flag:g}",
                delete=f"{delete:g}",
            )
        )


def _check_target(caller: Caller, key: str, target_id: int) -> None:
    t, guild = caller.t, caller.guild
    if words.points_to(key) == "role":
        if target_id == guild.id:
            raise Refusal(t("That role is everyone. Pick a narrower one."))
        if not guild.get_role(target_id):
            raise Refusal(t("This server has no such role. Pick one from the list."))
        return
    channel = guild.get_channel_or_thread(target_id)
    if channel is None:
        raise Refusal(t("This server has no such channel. Pick one from the list."))
    chain_at(caller, target_id)
    if key == "trap_channels" and not isinstance(channel, Channel):
        raise Refusal(t("Pick a channel that people can post in, not a category or forum."))
    is_thread = isinstance(channel, discord.Thread)  # once archived, it would get no cards
    if key == "log_channel" and (is_thread or not log_channel(guild, target_id)):
        raise Refusal(
            t(
                "I cannot post cards in {channel}. Pick a text channel where my role has View "
                "Channel, Send Messages and Embed Links.",
                channel=channel.mention,
            )
        )
