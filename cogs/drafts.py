"""What a button needs but its ID has no room for. Held briefly, and for one person."""

import secrets
from collections.abc import Callable
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_SECONDS = 3600
_MOST = 1000


class _Draft(NamedTuple):
    guild_id: int
    user_id: int
    at: float
    value: object


class Drafts:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._held: dict[str, _Draft] = {}

    def keep(self, guild_id: int, user_id: int, value: object) -> str:
        token = secrets.token_hex(6)
        self._held[token] = _Draft(guild_id, user_id, self._clock(), value)
        self.expire()
        return token

    def get(self, guild_id: int, user_id: int, token: str, kind: type[T]) -> T | None:
        self.expire()
        draft = self._held.get(token)
        if draft and draft[:2] == (guild_id, user_id) and isinstance(draft.value, kind):
            return draft.value
        return None

    def expire(self) -> None:
        while self._held:
            token, oldest = next(iter(self._held.items()))
            if len(self._held) <= _MOST and self._clock() - oldest.at < _SECONDS:
                return
            del self._held[token]

    def drop_server(self, guild_id: int) -> None:
        self._held = {
            token: draft for token, draft in self._held.items() if draft.guild_id != guild_id
        }
