"""Composes the checks. The bot, the command line and the benchmarks all call this."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Self

from dechaff.core import policy
from dechaff.core.budget import Budget
from dechaff.core.bursts import Bursts
from dechaff.core.entropy import repetition
from dechaff.core.known import PICTURE, Known, Match
from dechaff.core.lesson import NORMAL, Lesson
from dechaff.core.link_check import link_signal
from dechaff.core.links import LinkRules
from dechaff.core.model import Base, Model
from dechaff.core.post import Post, Standing
from dechaff.core.reading import Reading, read
from dechaff.core.settings import Moderation
from dechaff.core.sketch import Sketch, sketch
from dechaff.core.verdict import Action, Burst, Explanation, Score, Signal, Thresholds, Verdict

_NEARLY_THE_SAME = 0.9


class Rules:
    """One channel's settings, made ready for use."""

    def __init__(self, settings: Moderation) -> None:
        self.settings = settings
        self.links = LinkRules.of(settings)
        self.thresholds = lru_cache(maxsize=64)(partial(policy.thresholds, settings))
        self.has_margins = any(  # of the operator's own, which may be lower than any level's
            each.flag_margin is not None or each.delete_margin is not None
            for each in (settings, *settings.categories.values())
        )


class Detector:
    """One server's judge."""

    def __init__(self, model: Model, known: Known) -> None:
        self.model = model
        self.known = known
        self.bursts = Bursts()
        self.budget = Budget()

    @classmethod
    def taught(cls, base: Base, lessons: Iterable[Lesson] = ()) -> Self:
        """Build a settled detector. Slow: keep it off the event loop."""
        known = Known()
        return cls(Model.taught(base, lessons, known.learn), known)

    def learn(self, lesson: Lesson) -> None:
        self.model.learn(lesson)
        self.known.learn(lesson, read(lesson.text))

    def forget(self, key: str) -> None:
        self.model.forget(key)
        self.known.forget(key)

    def explain(self, text: str, rules: Rules) -> Explanation:
        return self.model.explain(read(text, rules.links))

    def thresholds(self, rules: Rules, category: str, author: Standing) -> Thresholds:
        level = rules.settings.level
        usual = self.model.thresholds(level)
        rise = self.budget.rise(level, category, usual) if self.budget.floors else 0.0
        return rules.thresholds(usual, rise, category, author)

    def judge(self, post: Post, rules: Rules, *, live: bool = False) -> Verdict:
        """Judge a post's text. Only a `live` one, newly posted, counts towards bursts."""
        settings = rules.settings
        reading = read(post.text, rules.links)
        outline = sketch(reading)
        score = self.model.score(reading, leanings=not live or rules.has_margins)
        verdict = self._weigh(post, reading, outline, score, rules)
        if not live:
            return verdict
        if settings.bursts:
            suspect = bool(verdict.signals) and policy.is_suspect(verdict, settings, reading)
            if burst := self.bursts.observe(post, reading, outline, suspect):
                for earlier in burst.earlier:
                    self.budget.drop(earlier.id)
                return self._with_burst(post, verdict, burst)
        if post.standing == Standing.REGULAR and (
            not verdict.signals or all(signal.check == "classifier" for signal in verdict.signals)
        ):
            self.budget.add(post, score)
        return verdict

    def judge_pictures(self, post: Post, fingerprints: Sequence[bytes], rules: Rules) -> Verdict:
        """Judge a post again, now that its pictures are fingerprinted."""
        verdict = self.judge(post, rules)
        for mark in self.known.pictured(fingerprints):
            sure = mark.kind == PICTURE or post.standing < Standing.REGULAR
            most = policy.strongest_action(rules.settings, mark.label)
            action = min(Action.DELETE if sure else Action.FLAG, most)
            if action > verdict.action:
                signals = (*verdict.signals, Signal("picture", action, 1.0, mark.key))
                verdict = verdict._replace(action=action, category=mark.label, signals=signals)
        if rules.settings.bursts and (burst := self.bursts.observe_pictures(post, fingerprints)):
            return self._with_burst(post, verdict, burst)
        return verdict

    def _weigh(
        self, post: Post, reading: Reading, outline: Sketch | None, score: Score, rules: Rules
    ) -> Verdict:
        settings = rules.settings
        category, margin = score.category, score.margin
        limits = self.thresholds(rules, category, post.standing)
        signals: list[Signal] = []
        if margin >= limits.flag and score.actionable:
            most = policy.most_for_wording(settings, category, reading.plain)
            if action := policy.by_margin(margin, limits, most):
                signals.append(Signal("classifier", action, margin))
        match = self.known.copy_of(outline) if outline else None
        if match and (signal := _copy_signal(match, score, limits, settings)):
            signals.append(signal)
            category = match.label
        if reading.links and (signal := link_signal(reading, rules.links)):
            signals.append(signal)
        if settings.repetition and (signal := repetition(reading, settings)):
            signals.append(signal)
        if signals and self.known.approves(post.text):
            signals = [signal for signal in signals if signal.check == "blocked_link"]
        if post.channel_id in settings.trap_channels:
            signals.append(Signal("trap", Action.DELETE))
        if not signals:
            leaning = category if margin > 0 else NORMAL
            return Verdict(Action.ALLOW, leaning, margin, reading.language, limits)
        category = policy.category_of(signals[0], category)
        action = policy.decide(signals, settings, category, reading)
        return Verdict(action, category, margin, reading.language, limits, tuple(signals))

    def _with_burst(self, post: Post, verdict: Verdict, burst: Burst) -> Verdict:
        if burst.signal.action == Action.DELETE and self.known.approves(post.text):
            burst = burst._replace(signal=burst.signal._replace(action=Action.FLAG))
        return verdict._replace(
            action=max(verdict.action, burst.signal.action),
            category=verdict.category if verdict.signals else "spam",
            signals=(*verdict.signals, burst.signal),
            burst=burst,
        )


def _copy_signal(
    match: Match, score: Score, limits: Thresholds, settings: Moderation
) -> Signal | None:
    if match.kind == "lesson" and not score.actionable:
        return None
    sure = (
        match.kind != "lesson"
        or match.similarity >= _NEARLY_THE_SAME
        or score.margin >= limits.flag
    )
    action = min(
        Action.DELETE if sure else Action.FLAG, policy.strongest_action(settings, match.label)
    )
    return Signal("copy", action, match.similarity, match.key) if action else None
