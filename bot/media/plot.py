"""Draws a `Chart`, tall and in large type for a phone. Slow to import."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontPath, FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import EngFormatter, MaxNLocator
from noto_cjk_sans_otc import FONT_PATH

from dechaff.core.settings import DAY
from dechaff.media.chart import Chart

_PAPER, _INK, _RULE = "#ffffff", "#23262b", "#e3e5e8"
# Told apart by the colour-blind too.
_SCREENED, _FLAGGED, _REMOVED, _OVERTURNED = "#9aa3af", "#f0b840", "#5b9bd5", "#a31621"
_SIMPLIFIED, _TRADITIONAL = 2, 3  # faces in the font collection
_DATES = 5
_RATE_SCALE = 0.25  # at least, so that a low rate looks low
_LABEL_CHARACTERS = 10


def draw(chart: Chart) -> bytes:
    """Return a PNG."""
    face = FontPath(str(FONT_PATH), _TRADITIONAL if chart.traditional else _SIMPLIFIED)
    font = FontProperties(fname=face, size=12)
    heights = [1.0, 1.7, 0.3 * max(1, len(chart.by_category)), 0.3 * len(chart.overturn_rates)]
    figure = Figure(
        (4.8, sum(heights) + 2.9),
        dpi=170,
        facecolor=_PAPER,
        layout=ConstrainedLayoutEngine(h_pad=0.07, w_pad=0.12),
    )
    grid = figure.add_gridspec(len(heights), height_ratios=[each + 0.6 for each in heights])
    panels = [figure.add_subfigure(grid[row]).subplots() for row in range(len(heights))]
    _screened(panels[0], chart)
    _by_day(panels[1], chart, font)
    _by_category(panels[2], chart, font)
    _overturn_rates(panels[3], chart, font)
    for axes, title in zip(panels, chart.titles, strict=True):
        axes.figure.suptitle(title, x=0.025, ha="left", color=_INK, font=font, size=14)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, colors=_INK)
        for label in (*axes.get_xticklabels(), *axes.get_yticklabels()):
            label.set_fontproperties(font)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def _daily(axes: Axes, days: Sequence[int]) -> None:
    ticks = days[:: -(len(days) // _DATES + 1)]
    axes.set_xticks(ticks, [f"{datetime.fromtimestamp(day * DAY, UTC):%m-%d}" for day in ticks])
    axes.set_xlim(days[0] - 0.6, days[-1] + 0.6)
    axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", color=_RULE)
    axes.set_axisbelow(True)


def _screened(axes: Axes, chart: Chart) -> None:
    axes.bar(chart.days, chart.screened, color=_SCREENED)
    _daily(axes, chart.days)


def _by_day(axes: Axes, chart: Chart, font: FontProperties) -> None:
    flagged, removed, overturned = zip(*chart.by_day, strict=True)
    handles = (
        axes.bar(chart.days, flagged, bottom=removed, color=_FLAGGED),
        axes.bar(chart.days, removed, color=_REMOVED),
        axes.bar(chart.days, overturned, 0.35, color=_OVERTURNED),
    )
    _daily(axes, chart.days)
    axes.legend(
        handles,
        chart.legend,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=3,
        frameon=False,
        prop=font,
        borderpad=0,
        borderaxespad=0.3,
        handlelength=0.8,
        handletextpad=0.4,
        columnspacing=1,
    )


def _rows(
    axes: Axes,
    names: Sequence[str],
    ends: Sequence[float],
    notes: Sequence[str],
    font: FontProperties,
    width: float,
) -> None:
    """Name each horizontal bar, and write its figure after it."""
    shown = [name[:_LABEL_CHARACTERS] + "…" * (len(name) > _LABEL_CHARACTERS) for name in names]
    axes.set_yticks(range(len(names)), shown)
    for row, (end, note) in enumerate(zip(ends, notes, strict=True)):
        axes.text(end, row, f" {note}", va="center", color=_INK, font=font)
    axes.set(xticks=[], xlim=(0, width))
    axes.set_ylim(max(1, len(names)) - 0.5, -0.5)


def _by_category(axes: Axes, chart: Chart, font: FontProperties) -> None:
    rows, cases = range(len(chart.by_category)), [each for _, each in chart.by_category]
    totals = [flagged + removed for flagged, removed, _ in cases]
    axes.barh(rows, totals, 0.75, color=_FLAGGED)
    axes.barh(rows, [removed for _, removed, _ in cases], 0.75, color=_REMOVED)
    axes.barh(rows, [overturned for _, _, overturned in cases], 0.3, color=_OVERTURNED)
    notes = [f"{total:,}" for total in totals]
    names = [name for name, _ in chart.by_category]
    _rows(axes, names, totals, notes, font, width=1.35 * max(totals, default=1))


def _overturn_rates(axes: Axes, chart: Chart, font: FontProperties) -> None:
    rates, notes = zip(*chart.overturn_rates.values(), strict=True)
    axes.barh(range(len(rates)), rates, 0.75, color=_OVERTURNED)
    _rows(axes, [*chart.overturn_rates], rates, notes, font, width=2 * max(*rates, _RATE_SCALE))
