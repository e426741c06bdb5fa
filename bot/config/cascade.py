"""Which value is in force in a channel, and where it came from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pydantic import ValidationError

from dechaff.config.keys import SETTING_KEYS, single_layer
from dechaff.config.lists import SPELLERS, Joined
from dechaff.config.schema import Config
from dechaff.core.settings import CategoryRule, Moderation

SERVER = 0


class Source(NamedTuple):
    origin: Literal["default", "file", "discord"]
    scope: int | None  # None: built in, or [defaults]; 0: the server; else a channel's ID


class Resolved(NamedTuple):
    settings: Moderation
    sources: dict[str, Source]  # every plain key, and each dotted key that has been set


_BUILT_IN = Moderation()
_BUILT_IN_RULES = [
    f"categories.{name}.{key}"
    for name, rule in _BUILT_IN.categories.items()
    for key in rule.model_fields_set
]
_BUILT_IN_SOURCES = dict.fromkeys([*SETTING_KEYS, *_BUILT_IN_RULES], Source("default", None))


def resolve(
    config: Config,
    guild_id: int,
    channel_ids: Sequence[int],
    overrides: Mapping[int, Mapping[str, object]],
) -> Resolved:
    """The narrowest scope wins; at equal scope, Discord wins over the file.

    `channel_ids` runs from widest to narrowest. `overrides` is what was set from Discord, by scope.
    """
    values: dict[str, Any] = {}
    sources = _BUILT_IN_SOURCES.copy()
    for source, given in _layers(config, guild_id, channel_ids, overrides):
        values |= given
        sources |= dict.fromkeys(given, source)

    # A list adds to its file's, so that blocking one more domain never drops the other 50,000.
    for key in SPELLERS:
        shared = values.pop(f"{key}_file", None)
        source = sources.pop(f"{key}_file", sources[key])
        if shared and values.get(key):
            values[key] = Joined(values[key], shared)
        elif shared:
            values[key], sources[key] = shared, source

    rules = _BUILT_IN.categories.copy()
    for key in [key for key in values if "." in key]:
        _, name, field = key.split(".")
        rule = rules.get(name) or CategoryRule()
        rules[name] = rule.model_copy(update={field: values.pop(key)})

    # Not validated again: each layer was, and margins from two scopes may rightly cross.
    return Resolved(_BUILT_IN.model_copy(update=values | {"categories": rules}), sources)


def _layers(
    config: Config,
    guild_id: int,
    channel_ids: Sequence[int],
    overrides: Mapping[int, Mapping[str, object]],
) -> Iterator[tuple[Source, dict[str, Any]]]:
    yield Source("file", None), config.defaults.given
    guild = config.guilds.get(guild_id)
    for scope in (SERVER, *channel_ids):
        if guild and (layer := guild if scope == SERVER else guild.channels.get(scope)):
            yield Source("file", scope), layer.given
        for key, value in overrides.get(scope, {}).items():
            if key.partition(".")[0] in Moderation.model_fields:
                with suppress(ValidationError):  # stored by a release with other limits
                    yield Source("discord", scope), single_layer(key, value).given
