"""Wins or ties for each system and group of tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

from blindgrade.errors import Refusal
from blindgrade.stats import Estimate
from grading.results.caveats import limits_of, with_interval
from grading.results.charts.chart import MOST_ROWS, Chart
from grading.results.charts.rows import Scale, legend, named_rows, names_width
from grading.results.charts.wins import QUARTERS, none_graded
from grading.results.groups import BREAKDOWNS, Breakdown, breakdown_named
from grading.results.loading import Results
from grading.results.win_rates import best_first, win_rates

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

FEWEST_TASKS = 5
"""An occupation's in GDPval's open set. With fewer, an interval covers nearly the whole scale."""
_SIZE = 7.5
_NARROWEST, _WIDEST, _WIDEST_GROUP = 26, 90, 215


@dataclass(frozen=True)
class Column:
    system: str
    cells: dict[str, Estimate | None]
    """Wins or ties by group, in order. None where there are no grades."""


def groups_for_a_map(by: str) -> Breakdown:
    chosen = breakdown_named(by or "occupation")
    if chosen.name == "task":
        others = ", ".join(name for name in BREAKDOWNS if name != "task")
        raise Refusal(f"One task is too little for a cell of a heat map. Choose from: {others}.")
    return chosen


def columns_of(results: Results, by: Breakdown) -> list[Column]:
    """The best system first. Empty if no graded task has a known group."""
    records = [row for row in win_rates(results, by.name) if len(row.pairs)]
    if not any(row.group for row in records):
        return []
    groups = dict.fromkeys(row.group for row in sorted(records, key=lambda row: row.group_number))
    found = {(row.system, row.group): row.rates.win_or_tie for row in records}
    return [
        Column(row.system, {one or "None given": found.get((row.system, one)) for one in groups})
        for row in best_first(results)
    ]


def heat_map_chart(results: Results, by: str = "") -> Chart[Column]:
    chosen = groups_for_a_map(by)
    noun = chosen.title.lower()
    title = f"Wins or ties against {results.baseline}, by {noun}"
    if not len(results.against_baseline):
        return Chart(title, none_graded(results))
    if not (columns := columns_of(results, chosen)):
        return Chart(title, f"The {noun} is not known for any graded task.")
    groups = list(columns[0].cells)
    notes = [f"Only the first {MOST_ROWS} of {len(groups):,} groups are shown."]
    notes = notes if len(groups) > MOST_ROWS else []
    known = [cell for one in columns for cell in one.cells.values() if cell and _is_known(cell)]
    if known:
        width = median((cell.high or 0) - (cell.low or 0) for cell in known)
        notes.append(f"A coloured cell’s 95% interval is typically {100 * width:.0f} points wide.")
    if any(map(_leaves_out_half, known)):
        notes.append("* The interval leaves out 50%. Among many cells, some do so by chance.")
    if known:
        notes.append("Ties count in full, so a system at 50% can still lose more than it wins.")
    if alone := sum(not cell.allows_for_graders for cell in known):
        notes.append(
            f"One grader did nearly all the work in {alone} of {len(known)} coloured cells."
        )
    return Chart(
        title,
        "The percentage of comparisons in which a system’s work was judged better or as good.",
        columns,
        partial(_plot, groups[:MOST_ROWS]),
        _in_words,
        [*notes, *limits_of(win_rates(results))],
        rows_a_page=10,
    )


def _is_known(cell: Estimate) -> bool:
    return cell.tasks >= FEWEST_TASKS


def _leaves_out_half(cell: Estimate) -> bool:
    return not (cell.low or 0) <= 0.5 <= (cell.high or 0)


def _in_words(column: Column) -> str:
    cells = [
        f"{group} {with_interval(cell) if _is_known(cell) else 'too few tasks'}"
        for group, cell in column.cells.items()
        if cell
    ]
    return f"{column.system}: {'; '.join(cells) or 'no grades'}."


def _plot(groups: Sequence[str], canvas: "Canvas", columns: Sequence[Column]) -> None:
    palette = canvas.palette
    _key(canvas)
    left = canvas.left + names_width(canvas, groups, widest=_WIDEST_GROUP, size=_SIZE)
    width = min(max((canvas.right - left) / len(columns), _NARROWEST), _WIDEST)
    canvas.right = max(canvas.right, left + width * len(columns))
    _headings(canvas, [column.system for column in columns], left, width)
    height = 13 if len(groups) > 20 else 20
    rows = named_rows(canvas, groups, height=height, widest=_WIDEST_GROUP, size=_SIZE)
    for number, column in enumerate(columns):
        x = left + (number + 0.5) * width
        for group, y, own in zip(groups, rows.middles, rows.heights, strict=True):
            cell, box = column.cells[group], (x - width / 2, y - own / 2, width - 1, own - 1)
            if cell is None or cell.rate is None:
                canvas.text(x, y, "–", size=_SIZE, align="center", colour=palette.muted)
            elif not _is_known(cell):
                canvas.box(*box, palette.muted, hatched=True)
            else:
                fill, ink = canvas.shade(cell.rate)
                canvas.box(*box, fill)
                label = f"{100 * cell.rate:.0f}{'*' if _leaves_out_half(cell) else ''}"
                canvas.text(x, y - 0.5, label, size=_SIZE, align="center", colour=ink)
    canvas.y += 10


def _headings(canvas: "Canvas", names: Sequence[str], left: float, width: float) -> None:
    """Level if every name fits over its column in three lines, and otherwise turned."""
    line = _SIZE * canvas.LEADING
    labels = [canvas.wrapped(name, width - 5, _SIZE) for name in names]
    is_turned, height = width < 50 or max(map(len, labels)) > 3, line * max(map(len, labels))
    if is_turned:
        for length in range(110, 2000, 30):
            labels = [canvas.wrapped(name, length, _SIZE) for name in names]
            if max(map(len, labels)) * line <= width - 2:
                break
        height = max(canvas.width_of(one, _SIZE) for lines in labels for one in lines)
    canvas.y += height + 4
    for number, lines in enumerate(labels):
        x, y = left + (number + 0.5) * width, canvas.y - 4
        if is_turned:
            canvas.lines(x, y, lines, size=_SIZE, turned=True)
        else:
            canvas.lines(x, y - line * len(lines) / 2, lines, size=_SIZE, align="center")


def _key(canvas: "Canvas") -> None:
    muted, scale = canvas.palette.muted, Scale(0, 1, canvas.right - 190, canvas.right - 12)
    steps = 40
    for step in range(steps):
        start = scale(step / steps)
        canvas.box(start, canvas.y + 1, scale.end - start, 8, canvas.shade((step + 0.5) / steps)[0])
    for share, label in QUARTERS:
        canvas.text(scale(share), canvas.y + 16, label, size=7, align="center", colour=muted)
    legend(
        canvas,
        {
            f"Fewer than {FEWEST_TASKS} tasks: too few to say": lambda x, y: canvas.box(
                x - 6, y - 5, 12, 10, muted, hatched=True
            ),
            "No grades": lambda x, y: canvas.text(x, y, "–", align="center", colour=muted),
        },
    )
    canvas.y += 10
