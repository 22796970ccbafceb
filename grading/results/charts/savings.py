"""Time and cost against the unaided expert."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from blindgrade.stats.saving import Ratio
from grading.results.caveats import in_a_list, limits_of
from grading.results.charts.chart import Chart
from grading.results.charts.rows import Scale, axis, legend, named_rows, upright_dashes, whisker
from grading.results.charts.wins import none_graded
from grading.results.loading import Results
from grading.results.savings import SystemSavings, savings_of
from grading.results.savings.figures import Measure, baseline_caveat
from grading.results.savings.values import ACCEPTS
from grading.results.savings.wording import bounds, times, try_n
from grading.results.win_rates import best_first

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

_AXES = {"time": "Times as fast as the expert alone", "cost": "Times as cheap as the expert alone"}
_MOST_LINEAR, _LEAST_LOGARITHMIC = 6, 0.1


def savings_chart(results: Results) -> Chart[SystemSavings]:
    title = "Savings against the unaided expert"
    if not len(results.against_baseline):
        return Chart(title, none_graded(results))
    records, found = best_first(results), {one.system: one for one in savings_of(results)}
    rows = [found[record.system] for record in records if record.system in found]
    known = [one for row in rows for one in row.measures if one.ratios.try_once.value is not None]
    if not known:
        return Chart(
            title,
            "Savings need the time or cost of the expert, of a review and of a system’s run, and "
            "not all three are known. The study’s Savings page says what to enter.",
        )
    largest = {
        name: max(value for one in known if one.name == name for value in _drawn(one))
        for name in _AXES
        if any(one.name == name for one in known)
    }
    notes = [
        f"Work is accepted at the system’s rate against {results.baseline} "
        f"({ACCEPTS[rows[0].accept]}). Intervals carry that rate’s, and take times and costs as "
        "exact. Tries count as independent, which flatters a system that fails the same tasks "
        "again. “Naive” takes the work unseen, whatever its quality.",
        *(
            _sources(name, known) if name in largest else f"The {name} is not known."
            for name in _AXES
        ),
        baseline_caveat(results),
        *limits_of(records),
    ]
    return Chart(
        title,
        "The expert reviews a system’s work, and does the task if it falls short. "
        "Above 1 is a saving.",
        rows,
        partial(_plot, largest),
        _in_words,
        list(filter(None, notes)),
        rows_a_page=20 // len(largest),
    )


def ratio_in_words(ratio: Ratio) -> str:
    if ratio.value is None:
        return "no limit" if "no limit" in (ratio.reason or "") else "not known"
    return times(ratio.value) + (f" ({between})" if (between := bounds(ratio)) else "")


def _drawn(measure: Measure) -> Iterator[float]:
    for ratio in (measure.ratios.try_once, measure.ratios.try_n):
        yield from (value for value in (ratio.value, ratio.low, ratio.high) if value is not None)


def _sources(name: str, known: Sequence[Measure]) -> str:
    by_part = zip(*(one.inputs for one in known if one.name == name), strict=True)
    said = [
        f"{part} is {' or '.join(sorted({str(one.source) for one in inputs}))}"
        for part, inputs in zip(("the expert’s", "a review’s", "a run’s"), by_part, strict=True)
    ]
    return f"{name.capitalize()}: {in_a_list(said)}."


def _in_words(row: SystemSavings) -> str:
    said = (
        f"{one.name}: try once {ratio_in_words(one.ratios.try_once)}, "
        f"{try_n(row.tries).lower()} {ratio_in_words(one.ratios.try_n)}, "
        f"naive {ratio_in_words(one.ratios.naive)}"
        for one in row.measures
    )
    return f"{row.system}, {'; '.join(said)}."


def _plot(largest: Mapping[str, float], canvas: "Canvas", rows: Sequence[SystemSavings]) -> None:
    legend(
        canvas,
        {
            "Try once": lambda x, y: canvas.marker(x, y),
            try_n(rows[0].tries): lambda x, y: canvas.marker(x, y, "s", hollow=True, size=5),
            "95% interval": lambda x, y: whisker(canvas, x - 6, x + 6, y),
            "No saving": lambda x, y: upright_dashes(canvas, x, y - 5, y + 5),
        },
    )
    for name, most in largest.items():
        canvas.text(canvas.left, canvas.y + 5, name.capitalize(), bold=True)
        muted = canvas.palette.muted
        canvas.text(canvas.right, canvas.y + 5, "Naive", size=7.5, align="right", colour=muted)
        canvas.y += 11
        _panel(canvas, rows, name, most)


def _panel(canvas: "Canvas", found: Sequence[SystemSavings], name: str, most: float) -> None:
    is_linear = most <= _MOST_LINEAR

    def along(value: float) -> float:
        return value if is_linear else math.log10(max(value, _LEAST_LOGARITHMIC))

    rows = named_rows(canvas, [row.system for row in found], height=26, widest=130)
    top = max(most, 1.2) * (1.05 if is_linear else 1.3)
    scale = Scale(along(0), along(top), rows.left + 4, canvas.right - 180)
    powers = range(-1, int(along(top)) + 1, 1 + int(along(top)) // 5)
    ticks = canvas.ticks(0, top) if is_linear else [10.0**power for power in powers]
    title = _AXES[name] + ("" if is_linear else " (log scale)")
    axis(canvas, rows, scale, [(along(tick), f"{tick:,g}×") for tick in ticks], title)
    upright_dashes(canvas, scale(along(1)), rows.top, rows.bottom + 2)
    for row, middle in zip(found, rows.middles, strict=True):
        ratios = next(one.ratios for one in row.measures if one.name == name)
        for ratio, y, shape in (
            (ratios.try_once, middle - 5, "o"),
            (ratios.try_n, middle + 5, "s"),
        ):
            if ratio.low is not None and ratio.high is not None:
                whisker(canvas, scale(along(ratio.low)), scale(along(ratio.high)), y)
            elif ratio.low is not None:
                canvas.line((scale(along(ratio.low)), y), (scale.end, y), width=0.9)
                canvas.marker(scale.end, y, ">", hollow=True, size=4)
            if ratio.value is not None:
                canvas.marker(scale(along(ratio.value)), y, shape, hollow=shape == "s", size=4.5)
            canvas.text(scale.end + 12, y, ratio_in_words(ratio), size=7.5)
        canvas.text(canvas.right, middle, ratio_in_words(ratios.naive), size=7.5, align="right")
