"""Representation and depth in panels side by side, with the win rate if there is a study."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from blindgrade.errors import Refusal
from grading.results.adoption.comparing import Beside, beside
from grading.results.caveats import limits_of, with_interval
from grading.results.charts import captioned
from grading.results.charts.chart import MOST_ROWS, Chart
from grading.results.charts.rows import (
    Rows,
    Scale,
    axis,
    legend,
    named_rows,
    upright_dashes,
    whisker,
)
from grading.results.formatting import percent
from grading.results.loading import Results
from tasks.adoption.figures import CHATS_PER_MILLION, Adoption, Use
from tasks.adoption.wording import MODEL_LABELLED, gaps_in, limits_on, sources_of

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

_HALVES = [(0, "0"), (0.5, "50%"), (1, "100%")]
_POWERS = [(-2, "0.01×"), (-1, "0.1×"), (0, "1×"), (1, "10×"), (2, "100×")]
_GAP = 30
_ABOUT = (
    "Representation is a share of the work chats over a share of US employment. Depth is the share "
    f"of O*NET tasks with at least {CHATS_PER_MILLION} chats per million."
)
_INTERVALS = (
    "Lines are 95% intervals. Those of representation allow for the number of chats, and not for "
    "errors of mapping, so a figure near its cross may be noise. A triangle is a value off the "
    "scale, which is logarithmic. The rows with most chats come first."
)


def groups_chart(adoption: Adoption) -> Chart[Use]:
    return Chart(
        "Adoption by major group",
        _ABOUT,
        adoption.major_groups,
        _plot_groups,
        lambda use: f"{use.title}: {_use_in_words(use)}.",
        notes=[_INTERVALS, *gaps_in(adoption.log)],
        caveats=[MODEL_LABELLED, *limits_on(adoption)],
        source=sources_of(adoption),
    )


def beside_chart(results: Results, adoption: Adoption, system: str = "") -> Chart[Any]:
    """Of one system: the best, unless one is named."""
    rows = beside(results, adoption)
    systems = list(dict.fromkeys(row.record.system for row in rows))
    if not rows:
        return Chart("Adoption beside capability", "No graded task has an occupation.")
    if system and system not in systems:
        raise Refusal(f"“{system}” has no win rates here. Choose from: {', '.join(systems)}.")
    system = system or systems[0]
    rows = [row for row in rows if row.record.system == system]
    notes = [_INTERVALS, *limits_of([row.record for row in rows]), sources_of(adoption)]
    notes += [
        f"The use beside {row.record.group} is that of all {row.use.title}."
        for row in rows[:MOST_ROWS]
        if row.use and row.is_named_otherwise
    ]
    notes += gaps_in(adoption.log)
    if len(rows) > MOST_ROWS:
        notes.insert(0, f"Only the first {MOST_ROWS} of {len(rows):,} occupations are shown.")
    title = f"Adoption beside the win rate of {system} against {results.baseline}"
    chart = Chart(title, _ABOUT, rows[:MOST_ROWS], _plot_beside, _beside_in_words, notes)
    chart = captioned(chart, results)
    return replace(chart, caveats=[*chart.caveats, MODEL_LABELLED, *limits_on(adoption)])


def _use_in_words(use: Use) -> str:
    times = "not known" if use.representation is None else f"{use.representation:.2f}"
    if (by_chance := use.representation_by_chance) is not None:
        times += f" ({by_chance:.2f} by chance)"
    return f"representation {times}, depth {percent(use.depth)}"


def _beside_in_words(row: Beside) -> str:
    use = _use_in_words(row.use) if row.use else "no O*NET tasks"
    return f"{row.record.group}: wins {with_interval(row.record.rates.win)}, {use}."


def _plot_groups(canvas: "Canvas", uses: Sequence[Use]) -> None:
    rows = named_rows(canvas, [use.title for use in uses], height=14, widest=215, size=7.5)
    _draw_uses(canvas, rows, uses, *_panels(canvas, rows, 2, 1))


def _plot_beside(canvas: "Canvas", found: Sequence[Beside]) -> None:
    names = [row.record.group for row in found]
    rows = named_rows(canvas, names, height=16, widest=140, size=7.5)
    wins, *others = _panels(canvas, rows, 1.1, 1.9, 1)
    axis(canvas, rows, wins, _HALVES, "Win rate")
    for row, y in zip(found, rows.middles, strict=True):
        win = row.record.rates.win
        if win.low is not None and win.high is not None:
            whisker(canvas, wins(win.low), wins(win.high), y)
        if win.rate is None:
            _say(canvas, wins, y, "No grades")
        else:
            canvas.marker(wins(win.rate), y, hollow=win.low is None, size=4.5)
    _draw_uses(canvas, rows, [row.use for row in found], *others)
    if any(row.record.rates.win.tasks == 1 for row in found):
        note = "A hollow win rate is from one task, and has no interval."
        canvas.paragraph(note, size=7.5, colour=canvas.palette.muted, after=3)


def _panels(canvas: "Canvas", rows: Rows, *widths: float) -> list[Scale]:
    unit = (canvas.right - rows.left + _GAP - 16) / sum(widths)
    edges = accumulate((unit * width for width in widths), initial=rows.left + 4)
    return [Scale(0, 1, start, end - _GAP) for start, end in pairwise(edges)]


def _draw_uses(
    canvas: "Canvas", rows: Rows, uses: Sequence[Use | None], panel: Scale, depth: Scale
) -> None:
    powers = replace(panel, low=_POWERS[0][0], high=_POWERS[-1][0])

    def place(times: float | None) -> float:
        return powers(math.log10(times) if times else powers.low)

    axis(canvas, rows, powers, _POWERS, "Representation")
    axis(canvas, rows, depth, _HALVES, "Depth")
    upright_dashes(canvas, place(1), rows.top, rows.bottom + 2)
    for use, y in zip(uses, rows.middles, strict=True):
        if use is None or use.depth is None:
            _say(canvas, powers, y, "No O*NET tasks")
            continue
        canvas.box(depth(0), y - 4, depth(use.depth) - depth(0), 8, canvas.palette.strong)
        if (times := use.representation) is None:
            _say(canvas, powers, y, "Not known")
            continue
        _cross(canvas, place(use.representation_by_chance), y)
        whisker(canvas, place(use.representation_low), place(use.representation_high), y)
        shape = "<" if times < 10**powers.low else ">" if times > 10**powers.high else "o"
        canvas.marker(place(times), y, shape, size=4.5)
    signs: dict[str, Callable[[float, float], None]] = {
        "In this log": partial(canvas.marker, size=4.5),
        "By chance: if chats fell on tasks at random": partial(_cross, canvas),
        "In proportion to jobs": lambda x, y: upright_dashes(canvas, x, y - 5, y + 5),
    }
    legend(canvas, signs)


def _cross(canvas: "Canvas", x: float, y: float) -> None:
    for rise in (2.2, -2.2):
        canvas.line((x - 2.2, y - rise), (x + 2.2, y + rise), colour=canvas.palette.muted)


def _say(canvas: "Canvas", panel: Scale, y: float, words: str) -> None:
    canvas.box(panel.start + 1, y - 5, canvas.width_of(words, 7) + 4, 10, canvas.palette.paper)
    canvas.text(panel.start + 3, y, words, size=7, colour=canvas.palette.muted)
