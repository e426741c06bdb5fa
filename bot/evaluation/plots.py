"""The report's plots, as SVG. They hold no text from the messages."""

import io
from collections.abc import Sequence
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter

from dechaff.core.verdict import Action
from dechaff.evaluation.summary import Summary
from dechaff.evaluation.thresholds import Margins
from dechaff.evaluation.trials import Outcome

_NORMAL, _UNWANTED, _INK = "#2b7bba", "#d9631e", "#333333"
_CURVE_POINTS = 400
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Type", "Format"))


def margins_plot(summary: Summary, outcomes: Sequence[Outcome]) -> str:
    axes = _axes("Margin", "Messages")
    margins = np.array([outcome.verdict.margin for outcome in outcomes])
    unwanted = np.array([outcome.unwanted for outcome in outcomes])
    # A few far outliers would squeeze the rest, so they join the outermost bars.
    low, high = np.quantile(margins, [0.005, 0.995])
    span = (min(low, summary.flag_margin), max(high, summary.delete_margin))
    for name, chosen, colour in (("normal", ~unwanted, _NORMAL), ("unwanted", unwanted, _UNWANTED)):
        axes.hist(margins[chosen].clip(*span), 50, range=span, color=colour, alpha=0.65, label=name)
    axes.axvline(summary.flag_margin, color=_INK, linestyle=":", label="flag")
    axes.axvline(summary.delete_margin, color=_INK, linestyle="--", label="delete")
    axes.set_yscale("symlog", linthresh=1, linscale=0.3)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return _svg(axes)


def trade_off_plot(summary: Summary, outcomes: Sequence[Outcome]) -> str:
    axes = _axes("False alarms", "Unwanted caught")
    margins = Margins(outcomes, Action.FLAG)
    steps = margins.unwanted[:: 1 + len(margins.unwanted) // _CURVE_POINTS] + margins.normal[:1]
    rows = [margins.at(step) for step in sorted(steps, reverse=True)]
    alarms, recalls = [row.false_alarms or 0 for row in rows], [row.recall or 0 for row in rows]
    axes.step(alarms, recalls, where="post", color=_UNWANTED, label="any threshold")
    points = [("flag", summary.flag_margin, "o"), ("delete", summary.delete_margin, "s")]
    if summary.recommendation.flag_margin != summary.flag_margin:
        points.append(("recommended", summary.recommendation.flag_margin, "*"))
    for name, margin, marker in points:
        row = margins.at(margin)
        axes.plot(row.false_alarms or 0, row.recall or 0, marker, color=_INK, label=name)
    axes.set_xscale("symlog", linthresh=0.001, linscale=0.5)
    axes.set_xlim(-0.0002, 1)
    axes.set_xticks([0, 0.001, 0.01, 0.1, 1], ["0%", "0.1%", "1%", "10%", "100%"])
    _as_shares(axes)
    return _svg(axes)


def learning_plot(summary: Summary) -> str:
    axes = _axes("Lessons taught", "Share of messages")
    curve = summary.learning_curve
    for name, shares, colour, style in (
        ("caught", [rates.recall for rates in curve.values()], _UNWANTED, "o-"),
        ("deleted", [rates.deleted for rates in curve.values()], _UNWANTED, "s--"),
        ("false alarms", [rates.false_alarms for rates in curve.values()], _NORMAL, "o-"),
    ):
        axes.plot(np.array(shares, dtype=float), style, color=colour, label=name, markersize=4)
    axes.set_xticks(range(len(curve)), [f"{size:,}" for size in curve])
    _as_shares(axes)
    return _svg(axes)


def _axes(across: str, up: str) -> Axes:
    axes = Figure(figsize=(5, 3.6), layout="constrained").add_subplot(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.2)
    return axes


def _as_shares(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.03)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.xaxis.set_minor_locator(NullLocator())


def _svg(axes: Axes) -> str:
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize=9)
    file = io.StringIO()
    with rc_context({"svg.fonttype": "none"}):
        cast(Figure, axes.figure).savefig(file, format="svg", metadata=_NO_METADATA)
    svg = file.getvalue()
    return svg[svg.index("<svg") :]
