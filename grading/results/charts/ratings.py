"""Bradley–Terry ratings, as dots with intervals."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from blindgrade.stats import Rating
from grading.results.caveats import limits_of
from grading.results.charts.chart import Chart
from grading.results.charts.rows import Scale, axis, legend, named_rows, upright_dashes, whisker
from grading.results.figures.ratings import ratings
from grading.results.formatting import figure
from grading.results.loading import Results
from grading.results.win_rates import win_rates

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

_ANCHOR = 1000


def ratings_chart(results: Results) -> Chart[Rating]:
    title, rated = "Ratings", ratings(results)
    others = [one for one in rated if not one.is_baseline]
    if all(one.rating is None for one in others):
        return Chart(title, f"No verdict places a system above or below {results.baseline} yet.")
    shown = [_ANCHOR, *(value for one in others for value in _drawn(one) if value is not None)]
    room = max(25, 0.08 * (max(shown) - min(shown)))
    notes = ["Each interval is of the gap to the baseline. Overlap is no test of a difference."]
    if any(one.flag for one in rated):
        notes.append(
            "A system that never lost or never won has no best estimate, and one bound at most."
        )
    if any(one.rating is None for one in rated):
        notes.append("A system is not rated if no chain of verdicts places it.")
    if any(one.low is not None and not one.flag and not one.allows_for_graders for one in others):
        notes.append("Where one grader did nearly all the work, an interval holds only for them.")
    return Chart(
        title,
        f"Bradley–Terry, with {results.baseline} fixed at {_ANCHOR}. A system 100 points ahead "
        "wins about 64% of the time, with a tie as half a win.",
        rated,
        partial(_plot, min(shown) - room, max(shown) + room),
        lambda one: f"{one.system}: {rating_in_words(one)}.",
        [*notes, *limits_of(win_rates(results))],
        rows_a_page=30,
    )


def rating_in_words(one: Rating) -> str:
    if one.rating is None:
        return "not rated"
    if one.is_baseline:
        return f"{_ANCHOR} (fixed)"
    if one.low is not None and one.high is not None:
        return f"{figure(one.rating)} ({figure(one.low)} to {figure(one.high)})"
    if not one.flag:
        return f"{figure(one.rating)} (no interval)"
    if one.low is not None:
        return f"{one.flag}: {figure(one.low)} or more"
    return f"{one.flag}: {figure(one.high)} or less" if one.high is not None else str(one.flag)


def _drawn(one: Rating) -> tuple[float | None, float | None, float | None]:
    """A flagged rating rests on a made-up tie, so it gets no dot."""
    return one.low, None if one.flag else one.rating, one.high


def _plot(least: float, most: float, canvas: "Canvas", rated: Sequence[Rating]) -> None:
    def arrow(bound: float, end: float, y: float) -> None:
        canvas.line((bound, y - 2.5), (bound, y + 2.5), width=0.9)
        canvas.line((bound, y), (end, y), width=0.9)
        canvas.marker(end, y, ">" if end > bound else "<", hollow=True, size=5)

    signs = {
        "Rating": lambda x, y: canvas.marker(x, y),
        "95% interval": lambda x, y: whisker(canvas, x - 6, x + 6, y),
        "Baseline": lambda x, y: upright_dashes(canvas, x, y - 5, y + 5),
    }
    if any((one.low is None) != (one.high is None) for one in rated):
        signs["Bounded on one side only"] = lambda x, y: arrow(x - 6, x + 4, y)
    legend(canvas, signs)
    rows = named_rows(canvas, [str(one.system) for one in rated], height=18)
    words = [rating_in_words(one) for one in rated]
    end = canvas.right - max(canvas.width_of(one, 8) for one in words) - 14
    scale = Scale(least, most, rows.left, end)
    axis(canvas, rows, scale, [(at, figure(at)) for at in canvas.ticks(least, most)], "Rating")
    upright_dashes(canvas, scale(_ANCHOR), rows.top, rows.bottom + 2)
    for one, said, y in zip(rated, words, rows.middles, strict=True):
        low, value, high = _drawn(one)
        if low is not None and high is not None:
            whisker(canvas, scale(low), scale(high), y, caps=2.5)
        elif low is not None:
            arrow(scale(low), scale.end, y)
        elif high is not None:
            arrow(scale(high), scale.start, y)
        if value is not None:
            canvas.marker(scale(value), y, "D" if one.is_baseline else "o", hollow=low is None)
        colour = canvas.palette.muted if one.rating is None else ""
        canvas.text(canvas.right, y, said, size=8, align="right", colour=colour)
