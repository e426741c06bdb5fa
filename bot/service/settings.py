"""Changing a server's settings from Discord, and taking a change back."""

from collections.abc import Mapping, Sequence
from typing import Any

from dechaff.core.settings import CategoryRule, Moderation
from dechaff.service.changes import changing
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.store import guilds

Values = Mapping[str, object]  # by plain or dotted key; None clears one


def value_of(settings: Moderation, key: str) -> Any:
    if "." not in key:
        return getattr(settings, key)
    _, category, field = key.split(".")
    return getattr(settings.categories.get(category) or CategoryRule(), field)


def given_at(server: Server, scope: int) -> dict[str, Any]:
    """Return what one scope sets itself, in the file or from Discord."""
    guild = server.config.guilds.get(server.id)
    layer = guild and (guild.channels.get(scope) if scope else guild)
    return (layer.given if layer else {}) | server.overrides.get(scope, {})


def own_scopes(server: Server, key: str | None = None) -> list[int]:
    """Return the channels and categories that set this key, or any key, for themselves."""
    guild = server.config.guilds.get(server.id)
    scopes = {*server.overrides, *(guild.channels if guild else ())} - {0}
    return sorted(scope for scope in scopes if key is None or key in given_at(server, scope))


def entries(server: Server, chain: Sequence[int], key: str) -> set[Any]:
    """Return a list as it stands, without the entries that a list file adds to it."""
    layers = (given_at(server, scope) for scope in (*reversed(chain), 0))
    found = (given[key] for given in (*layers, server.config.defaults.given) if key in given)
    return set(next(found, ()))


async def change(
    servers: Servers, server: Server, by: int, scope: int, values: Values
) -> int | None:
    """Return the ID that undoes it, or None if someone changed the same keys while it waited.

    A list is written whole, so the later of two additions would otherwise drop the earlier.
    """
    seen = {key: server.overrides.get(scope, {}).get(key) for key in values}
    async with changing(servers, server.id, by) as made:
        return await made.override(scope, values) if _stand(made.server, scope, seen) else None


def _stand(server: Server, scope: int, values: Values) -> bool:
    return all(server.overrides.get(scope, {}).get(key) == value for key, value in values.items())


async def undo(servers: Servers, logged: guilds.Change, by: int, *, brake: bool) -> bool:
    """Put back what a change replaced, unless someone has changed the same keys since."""
    scope, before, after = (logged.detail[name] for name in ("scope", "before", "after"))
    async with changing(servers, logged.guild_id, by) as made:
        if not _stand(made.server, scope, after):
            return False
        await made.override(scope, before)
        if brake:
            await made.brake()
    return True
