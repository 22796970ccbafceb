"""The layout that most charts share: names on the left, and a scale across."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grading.results.charts.canvas import Canvas

_WIDEST_NAME = 150


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        """Its place on the canvas. A value beyond the scale is at its end."""
        share = (value - self.low) / (self.high - self.low)
        return self.start + min(max(share, 0), 1) * (self.end - self.start)


@dataclass(frozen=True)
class Rows:
    left: float
    """Where the names end, and the plot can begin."""
    top: float
    bottom: float
    middles: list[float]
    heights: list[float]


def named_rows(
    canvas: "Canvas",
    names: Sequence[str],
    *,
    height: float,
    widest: float = _WIDEST_NAME,
    size: float = 8.5,
) -> Rows:
    """Write the names. A row grows to hold a long one."""
    labels = [canvas.wrapped(name, widest, size) for name in names]
    right = canvas.left + names_width(canvas, names, widest=widest, size=size)
    heights = [max(height, len(lines) * size * canvas.LEADING + 3) for lines in labels]
    tops = list(accumulate(heights, initial=canvas.y))
    middles = [top + own / 2 for top, own in zip(tops, heights, strict=False)]
    for lines, middle in zip(labels, middles, strict=True):
        canvas.lines(right - 8, middle, lines, align="right", size=size)
    canvas.y = tops[-1]
    return Rows(right, tops[0], tops[-1], middles, heights)


def names_width(canvas: "Canvas", names: Sequence[str], *, widest: float, size: float) -> float:
    lines = (line for name in names for line in canvas.wrapped(name, widest, size))
    return max(canvas.width_of(line, size) for line in lines) + 8


def axis(
    canvas: "Canvas", rows: Rows, scale: Scale, ticks: Iterable[tuple[float, str]], title: str
) -> None:
    """Grid lines, with their labels below the rows."""
    muted = canvas.palette.muted
    for value, label in ticks:
        x = scale(value)
        canvas.line((x, rows.top), (x, rows.bottom + 2), colour=canvas.palette.grid, width=0.6)
        canvas.text(x, rows.bottom + 10, label, size=8, align="center", colour=muted)
    canvas.text((scale.start + scale.end) / 2, rows.bottom + 23, title, size=8, align="center")
    canvas.y = rows.bottom + 36


def whisker(canvas: "Canvas", low: float, high: float, y: float, *, caps: float = 2) -> None:
    canvas.line((low, y), (high, y), width=0.9)
    for x in (low, high):
        canvas.line((x, y - caps), (x, y + caps), width=0.9)


def legend(canvas: "Canvas", entries: dict[str, Callable[[float, float], None]]) -> None:
    """Each entry draws its sign, up to 12 points wide, around the point that it is given."""
    x = canvas.left
    for label, sign in entries.items():
        width = 17 + canvas.width_of(label, 8)
        if x + width > canvas.right:
            x, canvas.y = canvas.left, canvas.y + 13
        sign(x + 6, canvas.y + 5)
        canvas.text(x + 17, canvas.y + 5, label, size=8)
        x += width + 14
    canvas.y += 18


def upright_dashes(canvas: "Canvas", x: float, top: float, bottom: float) -> None:
    canvas.line((x, top), (x, bottom), colour=canvas.palette.warning, dashed=True, width=1.1)
