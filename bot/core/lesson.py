"""A labelled example, and what makes two of them the same."""

import hashlib
import re
from typing import NamedTuple

from dechaff.core.errors import DechaffError, phrase

NORMAL = "normal"
MAX_LESSON_CHARACTERS = 20_000
MAX_LESSONS = 200_000
MAX_CATEGORIES = 24  # with `normal`, what one Discord picker can list

_CATEGORY_NAME = re.compile(r"\w[\w -]{0,31}")


class Lesson(NamedTuple):
    text: str
    label: str


class Origin(NamedTuple):
    """Who taught a lesson and, if a member wrote it, who and where."""

    taught_by: int | None = None
    taught_at: float | None = None
    author_id: int | None = None
    channel_id: int | None = None


def text_key(text: str) -> str:
    """Identify a text. Keys are stored, so this must never depend on the normaliser."""
    return hashlib.blake2b(text.strip().encode(errors="replace"), digest_size=16).hexdigest()


def category_name(name: str) -> str:
    """Return a category's one spelling, or refuse a name that could carry markup."""
    label = " ".join(name.lower().split())
    if not _CATEGORY_NAME.fullmatch(label):
        raise DechaffError(
            phrase(
                "{name!r} is no category name: use up to 32 letters, digits, spaces, - or _",
                name=name[:40],
            )
        )
    return label
