"""Judge a post from memory alone. An allowed message costs no query and no await."""

from collections.abc import Sequence
from typing import NamedTuple

from dechaff.core.detector import Rules
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.core.verdict import Action, Verdict
from dechaff.service.server import Server


class Finding(NamedTuple):
    """A post that needs a case, and the earlier posts that share its fate."""

    post: Post
    verdict: Verdict
    earlier: Sequence[Post] = ()
    trips_brake: bool = False


def screen(server: Server, post: Post, rules: Rules, *, live: bool) -> Finding | None:
    verdict = server.detector.judge(post, rules, live=live)
    if live:
        server.screened[verdict.language] += 1
    if verdict.action == Action.DELETE and "preview" in post.parts:
        verdict = _excuse_preview(server, post, verdict, rules)
    return _finding(server, post, verdict, rules) if verdict.action else None


def screen_media(
    server: Server, post: Post, fingerprints: Sequence[bytes], text: str
) -> Finding | None:
    """Judge a post again, with what its pictures and text files turned out to hold."""
    rules = server.rules_in(post.channel_id)
    if text:
        post = post._replace(text=f"{post.text}\n{text}".strip(), parts=(*post.parts, "attachment"))
    verdict = server.detector.judge_pictures(post, fingerprints, rules)
    is_news = text or verdict.burst or any(signal.check == "picture" for signal in verdict.signals)
    return _finding(server, post, verdict, rules) if verdict.action and is_news else None


def _excuse_preview(server: Server, post: Post, verdict: Verdict, rules: Rules) -> Verdict:
    """An honest link to a shop previews as an advert, and the member wrote none of it."""
    checks = {signal.check for signal in verdict.signals}
    if checks != {"classifier"} or verdict.category == "scam" or post.standing == Standing.STRANGER:
        return verdict
    unaided = server.detector.judge(post._replace(text=post.content), rules)
    return verdict._replace(action=max(unaided.action, Action.FLAG))


def _finding(server: Server, post: Post, verdict: Verdict, rules: Rules) -> Finding | None:
    earlier: Sequence[Post] = verdict.burst.earlier if verdict.burst else ()
    if post.standing == Standing.MODERATOR:  # skipped, but even their accounts get stolen
        return (
            Finding(post, verdict._replace(action=Action.FLAG), earlier) if verdict.burst else None
        )
    if not earlier and post.channel_id in rules.settings.trap_channels:
        copies = server.detector.bursts.copies_of(sketch(read(post.text, rules.links)))
        earlier = [
            copy for copy in copies if copy.author_id == post.author_id and copy.id != post.id
        ]
    settings = rules.settings
    trips = settings.brake and settings.mode == "enforce" and server.brake.trips(post, verdict)
    if trips:  # at once: storing it takes a moment, in which more would be deleted
        server.braked = True
        server.settings_changed()
    return Finding(post, verdict, earlier, trips)
