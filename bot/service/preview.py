"""What a change of level or margin would have done to a server's own cases and chat."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from dechaff.config import resolve
from dechaff.core.detector import Detector, Rules
from dechaff.core.known import Known
from dechaff.core.lesson import text_key
from dechaff.core.model import Model
from dechaff.core.post import Post, Standing
from dechaff.core.settings import Moderation
from dechaff.core.verdict import Action
from dechaff.service.server import Server
from dechaff.service.servers import Servers
from dechaff.service.settings import Values
from dechaff.store import tuning

MAX_CASES = 500
MAX_CHAT = 2000
MAX_LESSONS = 2000  # learnt for one preview, over all its folds
_FOLDS = 4
_KEPT_CHARACTERS = 2000
_BEYOND_TEXT = {"spread", "flood", "campaign", "trap", "picture"}

_trainer = ThreadPoolExecutor(1)  # previews queue, so that many at once cannot starve screening


@dataclass
class Tally:
    """Counts of one kind of message: each pair is before and after."""

    size: int = 0
    caught: list[int] = field(default_factory=lambda: [0, 0])  # flagged or removed
    removed: list[int] = field(default_factory=lambda: [0, 0])

    def add(self, actions: Sequence[Action]) -> None:
        self.size += 1
        for side, action in enumerate(actions):
            self.caught[side] += action >= Action.FLAG
            self.removed[side] += action == Action.DELETE


@dataclass
class Preview:
    unwanted: Tally = field(default_factory=Tally)  # confirmed cases
    innocent: Tally = field(default_factory=Tally)  # overturned cases
    chat: Tally = field(default_factory=Tally)
    lessons_used: int | None = None  # set where there were too many to relearn them all


class _Trial(NamedTuple):
    post: Post
    key: str
    tally: Tally
    at_least: Action = Action.ALLOW  # by evidence that no margin changes


def proposed(server: Server, chain: Sequence[int], scope: int, values: Values) -> Moderation:
    """Return the settings that a change at `scope` would put in force at a chain."""
    given = server.overrides.get(scope, {}) | dict(values)
    overrides = server.overrides | {scope: {k: v for k, v in given.items() if v is not None}}
    return resolve(server.config, server.id, chain, overrides).settings


async def preview(servers: Servers, server: Server, scope: int, values: Values) -> Preview:
    @cache
    def compared(channel_id: int) -> tuple[Rules, Rules]:
        chain = server.chain(channel_id)
        before = server.rules(chain)
        return before, Rules(proposed(server, chain, scope, values))

    result = Preview()
    trials = await _trials(servers, server, scope, result)
    async for model, some in _held_out(servers, server, trials, result):
        judge = Detector(model, Known())  # or each case would be known as a copy of itself
        judge.budget.floors = server.detector.budget.floors
        for post, _, tally, at_least in some:
            verdicts = [judge.judge(post, rules) for rules in compared(post.channel_id)]
            tally.add([max(verdict.action, at_least) for verdict in verdicts])
            await asyncio.sleep(0)  # the live model may be read only on the event loop
    return result


async def _trials(servers: Servers, server: Server, scope: int, result: Preview) -> list[_Trial]:
    @cache
    def is_affected(channel_id: int) -> bool:
        inside = not scope or scope in server.chain(channel_id)
        return inside and not server.rules_in(channel_id).settings.exempt

    chat = [post for post in _recent_chat(server) if is_affected(post.channel_id)][-MAX_CHAT:]
    async with servers.db.read() as db:
        channel_ids = list(filter(is_affected, await tuning.reviewed_channels(db, server.id)))
        reviewed = await tuning.reviewed(db, server.id, channel_ids, MAX_CASES)
        # A regular's flagged message is likely innocent; anyone else's is likely not.
        doubtful = [post.id for post in chat if post.standing != Standing.REGULAR]
        not_chat = await tuning.with_cases(db, doubtful)
    not_chat |= {case.message_id for case in reviewed}
    return [
        *(
            _Trial(
                Post(case.text[:_KEPT_CHARACTERS], channel_id=case.channel_id),
                case.key,
                result.unwanted if case.unwanted else result.innocent,
                max(
                    (signal.action for signal in case.signals if signal.check in _BEYOND_TEXT),
                    default=Action.ALLOW,
                ),
            )
            for case in reviewed
        ),
        *(
            _Trial(
                post._replace(text=post.text[:_KEPT_CHARACTERS]), text_key(post.text), result.chat
            )
            for post in chat
            if post.id not in not_chat
        ),
    ]


def _recent_chat(server: Server) -> list[Post]:
    """Regulars' messages or, in a server that has none yet, the last half hour's posts."""
    if sample := server.detector.budget.sample:
        return [
            Post(entry.text, message_id, entry.channel_id, standing=Standing.REGULAR)
            for message_id, entry in sample.items()
        ]
    posts = server.detector.bursts.recent_posts()
    return [post for post in posts if post.text and post.standing != Standing.MODERATOR]


async def _held_out(
    servers: Servers, server: Server, trials: Sequence[_Trial], result: Preview
) -> AsyncIterator[tuple[Model, list[_Trial]]]:
    """Pair each trial with a model that was not taught its text."""
    labels = server.detector.known.labels
    taught = {trial.key for trial in trials if trial.key in labels}
    yield server.detector.model, [trial for trial in trials if trial.key not in taught]
    if not taught:
        return
    # Where lessons are few, each fold keeps most of them; where many, the rest are enough.
    folds = 1 if len(labels) >= MAX_LESSONS + len(taught) else min(_FOLDS, len(taught))
    share = MAX_LESSONS // folds
    async with servers.db.read() as db:
        lessons = await tuning.latest_lessons(db, server.id, share + len(taught))
    for fold in range(folds):
        left_out = set(sorted(taught)[fold::folds])
        kept = [lesson for key, lesson in lessons.items() if key not in left_out][:share]
        if len(kept) < len(labels) - len(left_out):
            result.lessons_used = len(kept)
        loop = asyncio.get_running_loop()
        model = await loop.run_in_executor(_trainer, Model.taught, servers.base, kept)
        yield model, [trial for trial in trials if trial.key in left_out]
