"""What the checks and the detector answer."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from dechaff.core.post import Post


class Action(IntEnum):
    ALLOW = 0
    FLAG = 1
    DELETE = 2

    def __str__(self) -> str:
        return self.name.lower()


class Signal(NamedTuple):
    """One check's finding, and the most that it justifies by itself."""

    check: str
    action: Action
    value: float = 0.0
    detail: str = ""  # a host, a lesson's key: may be a member's text, so show it inert


@dataclass(slots=True)
class Score:
    """The classifier's answer."""

    category: str  # the best unwanted category, or `normal` if none is known or worth naming
    margin: float  # the number held against the thresholds
    actionable: bool  # false when the evidence is thin or one-sided


class Explanation(NamedTuple):
    percentages: dict[str, float]  # by category, `normal` included; sums to 100
    words: tuple[tuple[str, float], ...]  # weightiest first; positive speaks against the post


class Thresholds(NamedTuple):
    flag: float
    delete: float


class Burst(NamedTuple):
    """Several posts that are one incident."""

    signal: Signal  # "spread", "flood" or "campaign"; DELETE also earns a timeout
    incident: int  # the same for as long as the burst grows
    earlier: tuple[Post, ...]  # its posts not yet reported at this action, without the current one


class Verdict(NamedTuple):
    action: Action
    category: str  # `normal` when allowed and the classifier leans that way
    margin: float
    language: str
    thresholds: Thresholds
    signals: tuple[Signal, ...] = ()
    burst: Burst | None = None
