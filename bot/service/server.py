"""All that is held in memory for one server."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence

from dechaff.config import Config, Resolved, Source, resolve
from dechaff.core.brake import Brake
from dechaff.core.detector import Detector, Rules
from dechaff.core.post import Post
from dechaff.service.incidents import Incidents
from dechaff.store.guilds import Overrides

_CHANNELS_KEPT = 2000
_MESSAGES_KEPT = 1000

# From a server and a channel to its category, parent and own ID; nothing if it is unknown.
ChainOf = Callable[[int, int], Sequence[int]]


class Server:
    def __init__(
        self, guild_id: int, config: Config, detector: Detector, chain_of: ChainOf
    ) -> None:
        self.id = guild_id
        self.config = config
        self.detector = detector
        self.revision = -1
        self.overrides: Overrides = {}
        self.braked = False
        self.distrusted: dict[int, float] = {}  # member -> until when
        self.brake = Brake()
        self.incidents = Incidents()
        self.screened: Counter[str] = Counter()  # by language, since last stored
        self.blank_streak = 0  # messages in a row that arrived with nothing in them
        self.staff_roles: list[int] | None = None  # whose holders are moderators; None if not known
        self.used = True
        self.idle_checks = 0
        self.refitting = False
        self.lock = asyncio.Lock()  # held while the store and this object are out of step
        self._channel_rules: dict[int, Rules] = {}
        self._chain_of = chain_of
        self._shared_rules: dict[tuple[int, ...], Rules] = {}
        self._seen: dict[int, int] = {}
        self._seen_before: dict[int, int] = {}

    def resolve(self, channel_ids: Sequence[int] = ()) -> Resolved:
        """Return the settings at a chain of category, channel and thread, with their sources."""
        resolved = resolve(self.config, self.id, channel_ids, self.overrides)
        forced: dict[str, object] = {"mode": "watch"} if self.braked else {}
        if self.overrides.get(0, {}).get("paused"):  # /dechaff pause outranks every channel
            forced["paused"], resolved.sources["paused"] = True, Source("discord", 0)
        return resolved._replace(settings=resolved.settings.model_copy(update=forced))

    def rules(self, channel_ids: Sequence[int] = ()) -> Rules:
        """Like `resolve`, but shared by all the channels that agree."""
        in_file = self.config.guilds[self.id].channels if self.id in self.config.guilds else {}
        scopes = tuple(
            scope for scope in channel_ids if scope in in_file or scope in self.overrides
        )
        if scopes not in self._shared_rules:
            self._shared_rules[scopes] = Rules(self.resolve(scopes).settings)
        rules = self._shared_rules[scopes]
        if rules.settings.exempt_channels.isdisjoint(channel_ids):
            return rules
        return Rules(rules.settings.model_copy(update={"exempt": True}))

    def chain(self, channel_id: int) -> Sequence[int]:
        return self._chain_of(self.id, channel_id) or (channel_id,)

    def rules_in(self, channel_id: int) -> Rules:
        if rules := self._channel_rules.get(channel_id):
            return rules
        chain = self._chain_of(self.id, channel_id)
        if not chain:  # an archived thread, say: ask again next time
            return self.rules((channel_id,))
        if len(self._channel_rules) >= _CHANNELS_KEPT:
            self._channel_rules.clear()
        rules = self._channel_rules[channel_id] = self.rules(chain)
        return rules

    def settings_changed(self) -> None:
        self._channel_rules.clear()
        self._shared_rules.clear()
        self.staff_roles = None

    def see(self, post: Post) -> bool:
        """Note how a message looks now, and say whether that is news."""
        look = hash((post.text, len(post.attachments)))
        if (self._seen.get(post.id) or self._seen_before.get(post.id)) == look:
            return False
        if len(self._seen) >= _MESSAGES_KEPT // 2:
            self._seen_before, self._seen = self._seen, {}
        self._seen[post.id] = look
        return True
