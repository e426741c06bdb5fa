"""The rows that make up a case. tables.py explains the columns."""

from dataclasses import dataclass, field
from enum import StrEnum

from dechaff.core.post import Attachment
from dechaff.core.verdict import Action, Signal

# Among a message's parts: what became of it between its filing and a ruling.
EDITED, GONE = "edited", "gone"


class Status(StrEnum):
    OPEN = "open"
    CONFIRMED = "confirmed"
    REMOVED = "removed"  # without teaching
    OVERTURNED = "overturned"


@dataclass(slots=True, kw_only=True)
class Case:
    id: int = 0
    guild_id: int
    at: float
    channel_id: int
    action: Action
    enforced: bool
    category: str
    margin: float
    doubt: float
    language: str
    signals: list[Signal]
    words: list[tuple[str, float]]
    status: Status = Status.OPEN
    label: str | None = None
    resolved_by: int | None = None
    change_id: int | None = None
    reported_by: int | None = None
    appealed_by: int | None = None
    appeal: str | None = None
    card_channel_id: int | None = None
    card_id: int | None = None
    card_due: bool = True
    expires_at: float | None

    def __post_init__(self) -> None:
        self.action, self.status = Action(self.action), Status(self.status)
        self.signals = [Signal(check, Action(most), *rest) for check, most, *rest in self.signals]  # type: ignore[arg-type]


@dataclass(slots=True, kw_only=True)
class CaseMessage:
    case_id: int
    id: int
    channel_id: int
    author_id: int
    author_name: str
    at: float
    key: str
    text: str
    content: str
    title: str
    parts: list[str]
    attachments: list[Attachment]
    lost: list[str] = field(default_factory=list)
    condemned: bool = False
    wanted: bool = True
    present: bool = True
    live_ids: list[int]
    due: bool = False
    error: str = ""

    def __post_init__(self) -> None:
        self.attachments = [Attachment(*attachment) for attachment in self.attachments]

    @property
    def reposted(self) -> bool:
        return bool(self.live_ids) and self.live_ids != [self.id]


@dataclass(slots=True, kw_only=True)
class Penalty:
    case_id: int
    user_id: int
    strike_until: float
    automatic: bool
    timeout_wanted: float | None = None
    timeout_given: float | None = None
    timeout_by: int | None = None
    banned: bool = False
    due: bool = False
    error: str = ""


@dataclass(slots=True)
class CaseFile:
    """A case with all that belongs to it. Its first message is the one that opened it."""

    case: Case
    messages: list[CaseMessage]
    penalties: list[Penalty]

    @property
    def channel_ids(self) -> set[int]:
        return {message.channel_id for message in self.messages}

    @property
    def author_ids(self) -> list[int]:
        return list(dict.fromkeys(message.author_id for message in self.messages))


@dataclass(slots=True)
class Work:
    """What is stored as due in Discord, and the cases whose cards it touches."""

    case_ids: set[int] = field(default_factory=set)
    messages: list[CaseMessage] = field(default_factory=list)
    penalties: list[Penalty] = field(default_factory=list)
