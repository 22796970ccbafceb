"""Wins and ties against the baseline, as stacked bars."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grading.results.caveats import limits_of, with_interval
from grading.results.charts.chart import Chart
from grading.results.charts.rows import Scale, axis, legend, named_rows, upright_dashes, whisker
from grading.results.formatting import percent
from grading.results.loading import Results
from grading.results.win_rates import Record, best_first
from grading.studies.wording import counted

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

QUARTERS = [(quarter / 4, f"{25 * quarter}%") for quarter in range(5)]


def halfway(row: Record) -> float:
    """Wins and half the ties. It is 0.5 where a system wins as often as it loses."""
    return ((row.rates.win.rate or 0) + (row.rates.win_or_tie.rate or 0)) / 2


def none_graded(results: Results) -> str:
    return f"No verdict against {results.baseline} counts yet, so there is nothing to draw."


def wins_chart(results: Results) -> Chart[Record]:
    title, records = f"Wins and ties against {results.baseline}", best_first(results)
    if not len(results.against_baseline):
        return Chart(title, none_graded(results))
    notes = [
        "A system is level with the baseline, winning as often as it loses, when the middle of its "
        "ties is on the parity line. Its bar can cross the line while it is still behind.",
        "Every task weighs the same. Intervals are Korn–Graubard, clustered by task, and allow for "
        "differences between graders. Overlap is no test of whether two systems differ.",
        *limits_of(records),
    ]
    if any(row.rates.win.tasks == 1 for row in records):
        notes.append("A rate from one task has no interval.")
    about = "How often each system’s work was judged better (a win) or as good (a tie)."
    return Chart(title, about, records, _plot, _in_words, notes, rows_a_page=17)


def _in_words(row: Record) -> str:
    if not row.rates.win.tasks:
        return f"{row.system}: no grades."
    return (
        f"{row.system}: wins {with_interval(row.rates.win)}, wins or ties "
        f"{with_interval(row.rates.win_or_tie)}, on {counted(row.rates.win.tasks, 'task')}."
    )


def _plot(canvas: "Canvas", records: Sequence[Record]) -> None:
    palette = canvas.palette

    def interval(low: float, at: float, high: float, y: float, *, hollow: bool) -> None:
        whisker(canvas, low, high, y, caps=1.6)
        canvas.marker(at, y, hollow=hollow, size=3.2)

    def middle(x: float, y: float) -> None:
        canvas.line((x, y - 5.5), (x, y + 5.5), width=1.2)

    legend(
        canvas,
        {
            "Wins": lambda x, y: canvas.box(x - 6, y - 4, 12, 8, palette.strong),
            "Ties": lambda x, y: canvas.box(x - 6, y - 4, 12, 8, palette.soft),
            "95% interval of wins": lambda x, y: interval(x - 6, x, x + 6, y, hollow=False),
            "of wins or ties": lambda x, y: interval(x - 6, x, x + 6, y, hollow=True),
            "Middle of the ties": middle,
            "Parity (50%)": lambda x, y: upright_dashes(canvas, x, y - 5, y + 5),
        },
    )
    columns = canvas.right - 76, canvas.right - 34, canvas.right
    for x, heading in zip(columns, (["", "Wins"], ["Wins", "or ties"], ["", "Tasks"]), strict=True):
        canvas.lines(x, canvas.y + 6, heading, size=7.5, align="right", colour=palette.muted)
    canvas.y += 17
    rows = named_rows(canvas, [row.system for row in records], height=30)
    scale = Scale(0, 1, rows.left, canvas.right - 118)
    axis(canvas, rows, scale, QUARTERS, "Share of comparisons")
    for row, y in zip(records, rows.middles, strict=True):
        win, either = row.rates.win, row.rates.win_or_tie
        if win.rate is None or either.rate is None:
            canvas.text(scale(0) + 4, y, "No grades", colour=palette.muted)
            continue
        for rate, colour in ((either.rate, palette.soft), (win.rate, palette.strong)):
            canvas.box(scale(0), y - 10.5, scale(rate) - scale(0), 11, colour)
        middle(scale(halfway(row)), y - 5)
        for rate, one, below in ((win.rate, win, 3.6), (either.rate, either, 7.6)):
            if one.low is not None and one.high is not None:
                places = scale(one.low), scale(rate), scale(one.high)
                interval(*places, y + below, hollow=one is either)
        figures = percent(win.rate), percent(either.rate), f"{win.tasks:,}"
        for x, figure in zip(columns, figures, strict=True):
            canvas.text(x, y, figure, size=8, align="right", bold=x == columns[1])
    upright_dashes(canvas, scale(0.5), rows.top - 3, rows.bottom + 2)
