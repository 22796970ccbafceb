"""Wins or ties by the day that each system was released."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import TYPE_CHECKING

from grading.results.caveats import in_a_list, limits_of, with_interval
from grading.results.charts.chart import Chart
from grading.results.charts.rows import Scale, legend
from grading.results.charts.wins import QUARTERS, halfway, none_graded
from grading.results.loading import Results
from grading.results.win_rates import Record, best_first

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

HOW_TO_DATE = (
    "An administrator can set one on the system’s page, or with "
    "“blindgrade system set NAME --released-on YYYY-MM-DD”."
)
_HEIGHT, _SIZE, _MOST_NAMED, _WIDEST_NAME = 230, 7.5, 12, 130
_Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Release:
    day: date
    record: Record


def release_chart(
    results: Results, dates: Mapping[str, date | None] | None = None
) -> Chart[Release]:
    """`dates`, by system name, stand in for the systems' own."""
    if dates is None:
        dates = {system.name: system.released_on for system in results.systems}
    title = f"Wins or ties against {results.baseline}, by release date"
    if not (graded := [row for row in best_first(results) if row.rates.win.tasks]):
        return Chart(title, none_graded(results))
    releases = [Release(day, row) for row in graded if (day := dates.get(row.system))]
    if not releases:
        return Chart(title, f"No graded system has a release date. {HOW_TO_DATE}")
    notes = [
        "A system wins as often as it loses at 50% plus half its ties, which is its parity.",
        "No trend is fitted: the systems are no random sample of their time.",
    ]
    if undated := [row.system for row in graded if not dates.get(row.system)]:
        notes.append(f"Left out for want of a release date: {in_a_list(undated)}.")
    if any(one.record.rates.win.tasks == 1 for one in releases):
        notes.append("A hollow dot rests on one task, and has no interval.")
    return Chart(
        title,
        "How often each system’s work was judged better or as good.",
        sorted(releases, key=lambda one: one.day),
        _plot,
        _in_words,
        [*notes, *limits_of([one.record for one in releases])],
        rows_a_page=len(releases),
    )


def _in_words(one: Release) -> str:
    return f"{one.record.system}, released {one.day}: {with_interval(one.record.rates.win_or_tie)}."


def _plot(canvas: "Canvas", releases: Sequence[Release]) -> None:
    def half(left: float, right: float, y: float) -> None:
        canvas.line((left, y), (right, y), colour=canvas.palette.muted, dashed=True, width=0.8)

    def parity(x: float, y: float) -> None:
        canvas.line((x - 5, y), (x + 5, y), colour=canvas.palette.warning, width=1.6)

    def interval(x: float, low: float, high: float) -> None:
        canvas.line((x, low), (x, high), colour=canvas.palette.muted, width=0.9)
        for end in (low, high):  # or those of two systems of one day would read as one
            canvas.line((x - 2, end), (x + 2, end), colour=canvas.palette.muted, width=0.9)

    legend(
        canvas,
        {
            "Wins or ties": lambda x, y: canvas.marker(x, y),
            "95% interval": lambda x, y: interval(x, y - 5, y + 5),
            "Parity, given its ties": lambda x, y: parity(x, y),
            "50%": lambda x, y: half(x - 6, x + 6, y),
        },
    )
    across, up = _axes(canvas, releases[0].day, releases[-1].day)
    half(across.start, across.end, up(0.5))
    points, taken = [], []
    for one in releases:
        rate, x = one.record.rates.win_or_tie, across(one.day.toordinal())
        points.append((x, up(rate.rate or 0)))
        parity(x, up(0.5 + (rate.rate or 0) - halfway(one.record)))
        if rate.low is not None and rate.high is not None:
            interval(x, up(rate.low), up(rate.high))
    for one, (x, y) in zip(releases, points, strict=True):
        canvas.marker(x, y, hollow=one.record.rates.win_or_tie.low is None)
        taken.append((x - 3.5, y - 3.5, x + 3.5, y + 3.5))
    labels = [one.record.system for one in releases]
    widest = max(canvas.width_of(label, _SIZE) for label in labels)
    if len(labels) > _MOST_NAMED or widest > _WIDEST_NAME:
        _key(canvas, labels)
        labels = [str(number + 1) for number in range(len(labels))]
    for label, point in zip(labels, points, strict=True):
        taken.append(
            _label(canvas, label, point, taken, (across.start, up.end, across.end, up.start))
        )


def _axes(canvas: "Canvas", first: date, last: date) -> tuple[Scale, Scale]:
    palette, room = canvas.palette, max((last - first).days // 10, 60)
    # The ticks are sought a little beyond the ends, which must be within the calendar.
    low = max(first.toordinal() - room, date(200, 1, 1).toordinal())
    high = min(max(last.toordinal(), low) + room, date(8999, 1, 1).toordinal())
    low = min(low, high - 120)
    across = Scale(low, high, canvas.left + 30, canvas.right - 14)
    up = Scale(0, 1, canvas.y + 4 + _HEIGHT, canvas.y + 4)
    for share, label in QUARTERS:
        y = up(share)
        canvas.line((across.start, y), (across.end, y), colour=palette.grid, width=0.6)
        canvas.text(across.start - 5, y, label, size=8, align="right", colour=palette.muted)
    ticks = canvas.date_ticks(date.fromordinal(low), date.fromordinal(high))
    for day in ticks:
        x = across(day.toordinal())
        label = day.isoformat()[: 4 if all(one.month == 1 for one in ticks) else 7]
        canvas.line((x, up.start), (x, up.start + 3), colour=palette.muted, width=0.6)
        canvas.text(x, up.start + 11, label, size=8, align="center", colour=palette.muted)
    middle = (across.start + across.end) / 2
    canvas.text(middle, up.start + 24, "Release date", size=8, align="center")
    canvas.y = up.start + 37
    return across, up


def _label(
    canvas: "Canvas", text: str, point: tuple[float, float], taken: Sequence[_Box], within: _Box
) -> _Box:
    """At the nearest free place, with a line to the dot if that is not beside it."""
    (x, y), width = point, canvas.width_of(text, _SIZE)
    shifts = product(range(0, 200, 10), range(-_HEIGHT, _HEIGHT, 5), (1, -1))
    for out, down, side in sorted(shifts, key=lambda shift: shift[0] ** 2 + shift[1] ** 2):
        near = x + side * (6 + out)
        left = near if side > 0 else near - width
        box = left - 1, y + down - 4.5, left + width + 1, y + down + 4.5
        is_inside = within[0] <= box[0] and box[2] <= within[2] + 14
        is_inside &= within[1] - 5 <= box[1] and box[3] <= within[3] + 5
        if is_inside and not any(_overlap(box, other) for other in taken):
            break
    if out or abs(down) > 5:
        canvas.line((x, y), (near, y + down), colour=canvas.palette.muted, width=0.4)
    canvas.box(box[0], box[1], box[2] - box[0], box[3] - box[1], canvas.palette.paper + "c0")
    canvas.text(left, y + down, text, size=_SIZE)
    return box


def _overlap(one: _Box, other: _Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _key(canvas: "Canvas", names: Sequence[str]) -> None:
    """Numbered, in three columns."""
    width, top = (canvas.right - canvas.left) / 3, canvas.y
    each = -(-len(names) // 3)
    for column in range(3):
        x, y = canvas.left + column * width, top
        for number in range(column * each, min((column + 1) * each, len(names))):
            canvas.text(x + 14, y + 4, str(number + 1), size=_SIZE, align="right", bold=True)
            for line in canvas.wrapped(names[number], width - 24, _SIZE):
                canvas.text(x + 19, y + 4, line, size=_SIZE)
                y += _SIZE * canvas.LEADING
        canvas.y = max(canvas.y, y + 8)
