"""A matplotlib figure that grows as it is filled, measured in points from its top left corner.

It uses no pyplot and sets no rcParams, so threads can draw at once.
"""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from io import BytesIO
from typing import Any, Literal

from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.colors import to_hex
from matplotlib.dates import AutoDateLocator, num2date
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from grading.results.charts import lettering
from grading.results.charts.palettes import Palette

_DPI = 300
_MOST_PIXELS = 24_000_000


class Canvas:
    MARGIN = 12.0
    SIZE = 8.5
    LEADING = 1.3

    width_of = staticmethod(lettering.width_of)
    wrapped = staticmethod(lettering.wrapped)

    def __init__(self, palette: Palette) -> None:
        self.palette = palette
        self.left, self.right = self.MARGIN, 7 * 72 - self.MARGIN
        """A plot that needs more room moves `right`."""
        self.y = self.MARGIN
        """Where the next thing goes."""
        self.figure = Figure(facecolor=palette.paper)
        self._inches = Affine2D()
        self._transform = self._inches + self.figure.dpi_scale_trans

    def paragraph(self, text: str, *, size: float = SIZE, after: float = 0, **style: Any) -> None:
        bold = style.get("bold", False)
        for line in self.wrapped(text, self.right - self.left, size, bold=bold):
            self.text(self.left, self.y + size * self.LEADING / 2, line, size=size, **style)
            self.y += size * self.LEADING
        self.y += after

    def lines(self, x: float, y: float, lines: Sequence[str], **style: Any) -> None:
        """Centred on `y` or, if they are turned, on `x`."""
        for number, line in enumerate(lines):
            shift = (number - (len(lines) - 1) / 2) * style.get("size", self.SIZE) * self.LEADING
            across, down = (shift, 0) if style.get("turned") else (0, shift)
            self.text(x + across, y + down, line, **style)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        size: float = SIZE,
        colour: str = "",
        bold: bool = False,
        align: Literal["left", "center", "right"] = "left",
        turned: bool = False,
    ) -> None:
        """`y` is the middle of the line. Turned, it reads upwards and `x` is its middle."""
        to_baseline = 0.36 * size
        self._add(
            Text(
                *((x + to_baseline, y) if turned else (x, y + to_baseline)),
                text,
                color=colour or self.palette.ink,
                fontproperties=lettering.font_for(text, size, bold=bold),
                horizontalalignment=align,
                verticalalignment="baseline",
                rotation=90 if turned else 0,
                rotation_mode="anchor",
                parse_math=False,  # a name may hold $
                usetex=False,
            )
        )

    def line(
        self, *points: tuple[float, float], colour: str = "", width: float = 1, dashed: bool = False
    ) -> None:
        xs, ys = zip(*points, strict=True)
        colour, style = colour or self.palette.ink, "--" if dashed else "-"
        self._add(Line2D(xs, ys, lw=width, ls=style, color=colour, solid_capstyle="butt"))

    def box(
        self, x: float, y: float, width: float, height: float, colour: str, *, hatched: bool = False
    ) -> None:
        fill: dict[str, Any] = {"facecolor": colour, "edgecolor": "none"}
        if hatched:
            fill = {"facecolor": self.palette.paper, "edgecolor": colour, "hatch": "////"}
        self._add(Rectangle((x, y), width, height, linewidth=0, hatch_linewidth=0.5, **fill))

    def marker(
        self, x: float, y: float, shape: str = "o", *, hollow: bool = False, size: float = 5.5
    ) -> None:
        edge = self.palette.strong
        face = self.palette.paper if hollow else edge
        self._add(Line2D([x], [y], ls="none", color=edge, marker=shape, ms=size, mfc=face, mew=1))

    def shade(self, share: float) -> tuple[str, str]:
        """A colour whose lightness rises with the share, and one for text on it."""
        return to_hex(colormaps["cividis"](float(share))), "#ffffff" if share < 0.48 else "#000000"

    def ticks(self, low: float, high: float) -> list[float]:
        found = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [float(tick) for tick in found if low <= tick <= high]

    def date_ticks(self, first: date, last: date) -> list[date]:
        start, end = (datetime.combine(day, time(), UTC) for day in (first, last))
        found = AutoDateLocator(UTC, minticks=3, maxticks=7).tick_values(start, end)  # type: ignore[no-untyped-call]
        days = (num2date(tick, UTC).date() for tick in found)  # type: ignore[no-untyped-call]
        return [day for day in days if first <= day <= last]

    def saved(self, format: str, *, title: str, description: str) -> bytes:
        width, height = (self.right + self.MARGIN) / 72, (self.y + self.MARGIN - 3) / 72
        self.figure.set_size_inches(width, height)
        self._inches.clear().scale(1 / 72, -1 / 72).translate(0, height)
        unstamped = ("Creator", "Date") if format == "svg" else ("Software",)
        words = {"Title": title, "Description": description}
        file = BytesIO()
        self.figure.savefig(
            file,
            format=format,
            dpi=min(_DPI, int((_MOST_PIXELS / (width * height)) ** 0.5)),
            facecolor=self.palette.paper,
            metadata=dict.fromkeys(unstamped)
            | {k: lettering.printable(v) for k, v in words.items()},
        )
        return _steadied(file.getvalue()) if format == "svg" else file.getvalue()

    def _add(self, artist: Artist) -> None:
        artist.set_transform(self._transform)
        artist.set_zorder(0)  # so that they are painted in the order added
        self.figure.add_artist(artist)


def _steadied(svg: bytes) -> bytes:
    """matplotlib salts its ids at random unless a global setting is changed, so number them."""
    svg = re.sub(rb"<!DOCTYPE[^>]*>\s*|<!--.*?-->\s*", b"", svg, flags=re.DOTALL)
    numbers: dict[bytes, int] = {}
    return re.sub(
        rb'( id="|href="#|url\(#)([hmp][0-9a-f]{10})\b',
        lambda found: b"%sn%d" % (found[1], numbers.setdefault(found[2], len(numbers))),
        svg,
    )
