"""A summary as sentences and tables, the same for the terminal and for the page."""

from typing import NamedTuple

from dechaff.evaluation.metrics import Mistake, Rates
from dechaff.evaluation.summary import Summary

_SCRIPTS = {"en": "Latin (English)", "zh": "Han (Chinese)", "other": "other"}
_METHODS = {"kfold": "folds", "holdout": "hold-outs", "bootstrap": "bootstrap rounds"}


class Table(NamedTuple):
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]


def percent(rate: float | None, places: int = 1) -> str:
    return "-" if rate is None else f"{rate:.{places}%}"


def setup_line(summary: Summary) -> str:
    setup = summary.setup
    dropped = f" (repeats dropped: {setup.repeats_dropped:,})" if setup.repeats_dropped else ""
    return (
        f"{setup.messages:,} messages{dropped}, {setup.rounds} {_METHODS[setup.method]}, "
        f"seed {setup.seed}. Classifier: {setup.classifier}, "
        f"{'with' if setup.starter else 'without'} the starter, level {setup.level}."
    )


def headlines(summary: Summary) -> list[tuple[str, str, str]]:
    """A name, a figure, and a remark for each."""
    rates = summary.overall
    return [
        (
            "Caught",
            percent(rates.recall),
            f"of {rates.unwanted:,} unwanted; {percent(rates.deleted)} deleted",
        ),
        (
            "False alarms",
            percent(rates.false_alarms, 2),
            f"of {rates.normal:,} normal; {percent(rates.wrongly_deleted, 2)} deleted",
        ),
        ("Precision", percent(rates.precision), "of those flagged or deleted were unwanted"),
        (
            "Error rate",
            percent(rates.error_rate, 2),
            f"{percent(rates.likelier_class_error_rate, 2)} if the likelier class always won",
        ),
    ]


def advice(summary: Summary) -> str:
    wanted = summary.recommendation
    margins = f"flag_margin = {_margin(wanted.flag_margin)}, "
    margins += f"delete_margin = {_margin(wanted.delete_margin)}"
    if (wanted.flag_margin, wanted.delete_margin) == (summary.flag_margin, summary.delete_margin):
        return f"Keep the present thresholds ({margins}): {wanted.reason}."
    return f"Set {margins}: {wanted.reason}. That holds only if your chat is like these messages."


def tables(summary: Summary) -> list[Table]:
    matrix = summary.confusion
    return [
        Table(
            "Confusion matrix",
            "Each label, by what it was taken for. Allowed counts as normal.",
            ["label", *next(iter(matrix.values()))],
            [[label, *(f"{count:,}" for count in row.values())] for label, row in matrix.items()],
        ),
        Table(
            "By category",
            "Precision and recall ask for the very category; hit takes any.",
            ["category", "tested", "precision", "recall", "hit"],
            [
                [
                    name,
                    f"{rates.tested:,}",
                    *map(percent, (rates.precision, rates.recall, rates.hit)),
                ]
                for name, rates in summary.by_category.items()
            ],
        ),
        Table(
            "By script",
            "Unwanted against normal, whatever the category.",
            ["script", "unwanted", "normal", "precision", "recall", "false alarms"],
            [_script_row(script, rates) for script, rates in summary.by_script.items()],
        ),
        Table(
            "Thresholds",
            "The classifier alone. At most is a 95% bound on the false alarms.",
            ["margin", "recall", "precision", "false alarms", "at most", ""],
            [
                [
                    _margin(row.margin),
                    *map(percent, (row.recall, row.precision)),
                    *(percent(rate, 2) for rate in (row.false_alarms, row.false_alarms_at_most)),
                    _role(row.margin, summary),
                ]
                for row in summary.thresholds
            ],
        ),
    ]


def mistake_lists(summary: Summary) -> dict[str, list[Mistake]]:
    return {"False alarms": summary.false_alarms, "Misses": summary.misses}


def mistake_line(mistake: Mistake) -> str:
    outcome = f"{mistake.action} as {mistake.category}" if mistake.checks else "allowed"
    checks = f", by {', '.join(mistake.checks)}" if mistake.checks else ""
    return f"{mistake.label}: {outcome}{checks}, margin {mistake.margin:.2f}"


def _script_row(script: str, rates: Rates) -> list[str]:
    return [
        _SCRIPTS[script],
        *(f"{count:,}" for count in (rates.unwanted, rates.normal)),
        *map(percent, (rates.precision, rates.recall)),
        percent(rates.false_alarms, 2),
    ]


def _margin(margin: float) -> str:
    return f"{margin:.3f}"


def _role(margin: float, summary: Summary) -> str:
    roles = {
        summary.recommendation.delete_margin: "advised to delete",
        summary.recommendation.flag_margin: "advised to flag",
        summary.delete_margin: "deletes now",
        summary.flag_margin: "flags now",
    }
    return roles.get(margin, "")
