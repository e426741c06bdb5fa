"""What the picture of /dechaff stats shows, and the child process that draws it.

matplotlib takes 60 MB and never gives them back, so the bot's own process does not load it.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from dechaff.media.child import Child

_DRAWING_SECONDS = 60  # the first time, matplotlib lists the machine's fonts

Cases = tuple[int, int, int]  # flagged, removed, overturned


class Chart(NamedTuple):
    """Plain data, in the reader's language."""

    titles: Sequence[str]  # of the four panels
    legend: Sequence[str]  # the three kinds of case
    days: Sequence[int]
    screened: Sequence[int]
    by_day: Sequence[Cases]
    by_category: Sequence[tuple[str, Cases]]
    overturn_rates: dict[str, tuple[float, str]]  # by language: the rate, and how it is written
    traditional: bool


class Painter(Child):
    def __init__(self) -> None:
        super().__init__("chart", _DRAWING_SECONDS)

    async def paint(self, chart: Chart) -> bytes:
        """Return a PNG."""
        return await self.ask(json.dumps(chart).encode())
