"""Python frees a list in one step, during which no other thread runs: 40 ms for a large fit's."""

from typing import Any

_AT_ONCE = 1000


def free_gradually(items: list[Any]) -> None:
    """Empty a list in small steps. Call it in a thread, so that the event loop can come between."""
    while items:
        del items[-_AT_ONCE:]
