"""Judge a post from memory alone. An allowed message costs no query and no await."""

from collections.abc import Sequence
from typing import NamedTuple

from dechaff.core.detector import Rules
from dechaff.core.post import Post, Standing
from dechaff.core.reading import read
from dechaff.core.sketch import sketch
from dechaff.core.verdict import Action, Verdict
from dechaff.service.server import Server

_TEXT_CHECKS = {"classifier", "copy", "repetition", "hidden_link", "lookalike_link", "blocked_link"}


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
    if not verdict.action:
        return None
    if (
        post.parts == ("preview",)
        and not verdict.burst
        and server.detector.known.approves(post.content)
    ):
        # What moderators approved has only unfurled.
        verdict = server.detector.judge(post._replace(text=post.content), rules)
        return _finding(server, post, verdict, rules) if verdict.action else None
    if "preview" in post.parts and verdict.category != "scam":
        verdict = _excuse(server, post._replace(text=post.content), verdict, rules)
    return _finding(server, post, verdict, rules)


def screen_media(
    server: Server, post: Post, fingerprints: Sequence[bytes], text: str
) -> Finding | None:
    """Judge a post again, with what its pictures and text files turned out to hold."""
    rules = server.rules_in(post.channel_id)
    whole = post
    if text:
        whole = post._replace(
            text=f"{post.text}\n{text}".strip(), parts=(*post.parts, "attachment")
        )
    verdict = server.detector.judge_pictures(whole, fingerprints, rules)
    is_news = text or verdict.burst or any(signal.check == "picture" for signal in verdict.signals)
    if not (verdict.action and is_news):
        return None
    return _finding(server, whole, _excuse(server, post, verdict, rules), rules)


def _excuse(server: Server, own: Post, verdict: Verdict, rules: Rules) -> Verdict:
    """Flag, not delete, a member for words that are not their own.

    A link to a shop previews as an advert, and a warning's screenshot reads as the scam.
    """
    is_textual = all(signal.check in _TEXT_CHECKS for signal in verdict.signals)
    if verdict.action < Action.DELETE or not is_textual or own.standing == Standing.STRANGER:
        return verdict
    return verdict._replace(action=max(server.detector.judge(own, rules).action, Action.FLAG))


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
