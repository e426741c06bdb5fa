"""The report: one HTML page that needs nothing else, and runs and fetches nothing."""

from collections.abc import Sequence
from html import escape

from dechaff.evaluation import plots, wording
from dechaff.evaluation.metrics import Mistake
from dechaff.evaluation.summary import Summary
from dechaff.evaluation.trials import Outcome

_MOST_MISTAKES = 1000  # of each kind
_OPEN_UP_TO = 20
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>dechaff evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 78rem;
  margin: 2rem auto; padding: 0 1rem }
h1, h2 { margin-bottom: 0 } h2, summary { font-size: 1.1rem; font-weight: 600 }
p { margin: .2rem 0 .6rem } .note { color: #595959; font-size: .9rem }
.grid { display: grid; gap: 0 2rem;
  grid-template-columns: repeat(auto-fit, minmax(min(var(--least), 100%), 1fr)) }
.grid > section { overflow-x: auto } .figure { font-size: 2rem; font-weight: 600; margin: 0 }
.advice { background: #eef5fb; border-left: 4px solid #2b7bba; padding: .7rem 1rem }
svg { width: 100%; height: auto } details { margin-top: 1.5rem } summary { cursor: pointer }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #ddd; text-align: right }
th:first-child, td:first-child { text-align: left }
article { border-bottom: 1px solid #ddd; padding: .5rem 0; overflow-wrap: anywhere }
.text { white-space: pre-wrap; max-height: 9rem; overflow: auto; unicode-bidi: isolate }
bdi { display: inline-block; padding: 0 .4rem; margin: 0 .2rem .2rem 0; border-radius: 4px;
  font-size: .85rem; background: #e3eff9 }
bdi.against { background: #fce7d8 }
</style>
<h1>dechaff evaluation</h1>
"""


def render(summary: Summary, outcomes: Sequence[Outcome]) -> str:
    figures = [
        _section(name, "", f'<p class="figure">{figure}</p><p class="note">{remark}</p>')
        for name, figure, remark in wording.headlines(summary)
    ]
    drawings = [
        _section(
            "Margins",
            "The less the colours overlap, the better.",
            plots.margins_plot(summary, outcomes),
        ),
        _section(
            "The trade-off",
            "A lower threshold catches more, and errs more.",
            plots.trade_off_plot(summary, outcomes),
        ),
        _section(
            "The learning curve",
            "While it still climbs, more lessons will help.",
            plots.learning_plot(summary),
        ),
    ]
    return "\n".join(
        [
            _HEAD,
            f'<p class="note">{wording.setup_line(summary)}</p>',
            _grid(figures, least_rem=10),
            f'<p class="advice">{wording.advice(summary)}</p>',
            _grid(drawings, least_rem=22),
            _grid([_table(table) for table in wording.tables(summary)], least_rem=34),
            *(_mistakes(*kind) for kind in wording.mistake_lists(summary).items()),
            "</html>",
        ]
    )


def _grid(sections: list[str], least_rem: int) -> str:
    return f'<div class="grid" style="--least: {least_rem}rem">{"".join(sections)}</div>'


def _section(title: str, note: str, body: str) -> str:
    return f'<section><h2>{title}</h2><p class="note">{note}</p>{body}</section>'


def _table(table: wording.Table) -> str:
    rows = [_row("th", table.header), *(_row("td", cells) for cells in table.rows)]
    return _section(table.title, table.note, f"<table>{''.join(rows)}</table>")


def _row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _mistakes(title: str, mistakes: list[Mistake]) -> str:
    note = "Worst first. Orange words speak against a message, and blue ones for it."
    if len(mistakes) > _MOST_MISTAKES:
        note += f" These are the worst {_MOST_MISTAKES:,}; --json has them all."
    return (
        f"<details{' open' if len(mistakes) <= _OPEN_UP_TO else ''}>"
        f"<summary>{title}: {len(mistakes):,}</summary>"
        f'<p class="note">{note if mistakes else ""}</p>'
        f"{''.join(map(_mistake, mistakes[:_MOST_MISTAKES]))}</details>"
    )


def _mistake(mistake: Mistake) -> str:
    words = "".join(
        f'<bdi class="{"against" if weight > 0 else "for"}">{escape(word)} {weight:+.2f}</bdi>'
        for word, weight in mistake.words
    )
    return (
        f'<article><p class="note">{escape(wording.mistake_line(mistake))}</p>'
        f'<p class="text">{escape(mistake.text)}</p>{words}</article>'
    )
