"""The way of every change of settings: check, preview, apply, show the effect, offer an undo."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import discord

from dechaff.cogs import setting_words as words
from dechaff.cogs import wording
from dechaff.cogs.buttons import pressed
from dechaff.cogs.caller import Caller, Need, Refusal, attended
from dechaff.cogs.controls import button, view_of
from dechaff.cogs.places import announce, server_language
from dechaff.cogs.preview import preview_lines
from dechaff.cogs.setting_guard import authorise, chain_at, check
from dechaff.config import parse_setting
from dechaff.core.settings import Moderation
from dechaff.locales import Translate
from dechaff.service import settings
from dechaff.service.settings import Values, value_of
from dechaff.store import tuning

_PREVIEWED = {"level", "flag_margin", "delete_margin"}


class Applied(NamedTuple):
    text: str
    undo: discord.ui.Button[Any]


def short_key(key: str) -> str:
    """With a long category name, the whole key would not fit in a control's ID."""
    return key.removeprefix("categories.")


def whole_key(short: str) -> str:
    return f"categories.{short}" if "." in short else short


async def propose(caller: Caller, scope: int, key: str, value: object, back: str = "") -> None:
    """Change one setting, but for a level or margin, which first gets a preview.

    `back` is the verb of a panel to offer afterwards.
    """
    t = caller.t
    if words.field_of(key) not in _PREVIEWED:
        await _confirm(caller, scope, {key: value}, back)
        return
    text = f"{value:g}" if isinstance(value, float) else str(value or "")
    values = {key: parse_setting(key, text) if text else None}
    check(caller, scope, values)
    lines = await preview_lines(caller, scope, values)
    go = discord.ButtonStyle.primary
    await caller.reply(
        "\n".join(lines),
        view=view_of(
            button(t("Apply"), "tune", scope, short_key(key), text, back, style=go),
            button(t("Cancel"), back or "keep_settings"),
        ),
    )


async def apply(caller: Caller, scope: int, values: Values) -> Applied:
    check(caller, scope, values)
    server = caller.server
    before, was_braked = _in_force(caller, scope, values), server.braked
    change_id = await settings.change(caller.servers, server, caller.member.id, scope, values)
    if change_id is None:
        raise Refusal(caller.t("Someone changed that just now. Try again."))
    released = was_braked and not server.braked
    return Applied(
        await _effect(caller, scope, values, before),
        button(caller.t("Undo"), "undo_settings", change_id, int(released)),
    )


async def _confirm(caller: Caller, scope: int, values: Values, back: str) -> None:
    applied = await apply(caller, scope, values)
    onward = [button(caller.t("Back"), back)] if back else []
    await caller.reply(applied.text, view=view_of(applied.undo, *onward))


def _in_force(caller: Caller, scope: int, keys: Iterable[str]) -> Moderation:
    """Return the settings at a scope, with the given lists as Discord can change them."""
    server, chain = caller.server, chain_at(caller, scope)
    lists = {key: settings.entries(server, chain, key) for key in keys if words.is_list(key)}
    return server.resolve(chain).settings.model_copy(update=lists)


def _difference(t: Translate, key: str, was: Any, now: Any) -> list[str]:
    if not words.is_list(key):
        return [t("Before: {value}", value=words.shown(t, key, was))] if was != now else []
    lines = []
    if added := now - was:
        lines.append(t("Added: {value}", value=words.shown(t, key, added)))
    if dropped := was - now:
        lines.append(t("Taken off: {value}", value=words.shown(t, key, dropped)))
    return lines


async def _effect(caller: Caller, scope: int, keys: Collection[str], before: Moderation) -> str:
    t, server = caller.t, caller.server
    now, after = server.resolve(chain_at(caller, scope)), _in_force(caller, scope, keys)
    lines = [t("For {place}:", place=words.place(t, scope))]
    for key in keys:
        lines.append(words.in_force(t, now, key))
        lines += _difference(t, key, value_of(before, key), value_of(after, key))
        if key == "mode" and server.braked:
            lines.append(t("The brake is on. Choose a mode in `/dechaff setup` to release it."))
        elif key == "paused" and scope and server.overrides.get(0, {}).get("paused"):
            lines.append(t("The whole server is paused. `/dechaff resume` ends that."))
        elif differing := _differing(caller, scope, key, value_of(now.settings, key)):
            lines.append(
                t("These keep a value of their own: {names}", names=wording.listed(differing, 8))
            )
    await _tell_moderators(caller, scope, before, now.settings)
    return words.fitted(lines, 1900)


def _differing(caller: Caller, scope: int, key: str, value: object) -> list[str]:
    server = caller.server
    chains = {
        own: server.chain(own)
        for own in settings.own_scopes(server, key)
        if caller.guild.get_channel_or_thread(own)
    }
    return [
        f"<#{own}>"
        for own, chain in chains.items()
        if (not scope or scope in chain) and value_of(server.resolve(chain).settings, key) != value
    ]


async def _tell_moderators(caller: Caller, scope: int, was: Moderation, now: Moderation) -> None:
    """Nobody can stop the screening, or divert its cards, without the others seeing it."""
    t = server_language(caller.servers, caller.guild)
    changed = [
        f"{words.name(t, key)}: **{words.shown(t, key, getattr(now, key))}**"
        for key in ("paused", "exempt", "log_channel")
        if getattr(was, key) != getattr(now, key)
    ]
    if changed:
        who, where = caller.member.mention, words.place(t, scope)
        heading = t("{moderator} changed a setting for {place}.", moderator=who, place=where)
        await announce(caller.guild, was.log_channel, "\n".join([heading, *changed]))


@pressed("tune")
@attended(Need.MODERATOR)
async def apply_previewed(caller: Caller, scope: str, short: str, text: str, back: str) -> None:
    key = whole_key(short)
    await _confirm(caller, int(scope), {key: parse_setting(key, text) if text else None}, back)


@pressed("keep_settings")
@attended(Need.MODERATOR)
async def cancel(caller: Caller) -> None:
    await caller.reply(caller.t("Nothing was changed."))


@pressed("undo_settings")
@attended(Need.MODERATOR)
async def undo(caller: Caller, change_id: str, released: str) -> None:
    t, server = caller.t, caller.server
    async with caller.servers.db.read() as db:
        logged = await tuning.settings_change(db, server.id, int(change_id))
    if logged is None:
        raise Refusal(t("That change is too old to undo."))
    scope, keys = logged.detail["scope"], logged.detail["before"]
    authorise(caller, scope, keys)
    before = _in_force(caller, scope, keys)
    if not await settings.undo(caller.servers, logged, caller.member.id, brake=released == "1"):
        raise Refusal(t("That setting has been changed again since, so I left it as it is."))
    await caller.reply(t("Undone.") + " " + await _effect(caller, scope, keys, before))
