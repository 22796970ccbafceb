"""The inside of one cell. Built here, since a template is too slow for thousands of them."""

from functools import cache
from html import escape

from django.utils.safestring import SafeString

from . import css
from .css import Json


def element(tag: str, content: str = "", /, **attributes: object) -> SafeString:
    """Empty attributes are left out. `data_x` stands for `data-x`, and `class_` for `class`."""
    written = [
        f' {_name(key)}="{escape(str(value))}"' for key, value in attributes.items() if value
    ]
    return SafeString(f"<{tag}{''.join(written)}>{_markup(content)}</{tag}>")


def joined(*pieces: str) -> SafeString:
    return SafeString("".join(map(_markup, pieces)))


def _markup(piece: str) -> str:
    return piece if isinstance(piece, SafeString) else escape(piece)


@cache
def _name(key: str) -> str:
    return key.strip("_").replace("_", "-")


def as_entered(cell: Json) -> str:
    """What Excel's formula bar shows, where that is not the cell's text."""
    value = cell.get("value", "")
    entered = cell.get("formula") or cell.get("date")
    entered = entered or (value if isinstance(value, str) else f"{value:.15g}")
    return "" if entered == cell.get("text") else str(entered)


def bar_background(cell: Json) -> str:
    start, end, color = cell["bar"]
    stops = f"#0000 {start:d}%,{css.color(color)}a0 0 {end:d}%,#0000 0"
    return f"background-image:linear-gradient(90deg,{stops})"


def content(cell: Json, styles: list[Json], spill: tuple[int, int]) -> str:
    """`spill` is how far the text may run past the cell, to the left and to the right."""
    style, text = styles[cell.get("style", 0)], cell.get("text", "")
    names = []
    if "uncalculated" in cell:
        text = cell["formula"]
    elif "runs" in cell:
        text = joined(*(_run(run, styles[index]) for run, index in cell["runs"]))
    elif "gap" in cell:
        text = joined(element("span", text[: cell["gap"]]), element("span", text[cell["gap"] :]))
        names.append("apart")
    if "leftwards" in style:
        text = element("span", text, dir="rtl")
    if turn := css.rotation(style):
        text = element("span", text, class_="turned", style=turn)
        names.append("loose")
    if "icon" in cell:
        sign, color = cell["icon"]
        text = joined(element("span", sign, class_="icon", style=f"color:{css.color(color)}"), text)
    if "sparkline" in cell:
        text = joined(_sparkline(cell["sparkline"]), text)
    margin = f"margin:0 -{spill[1]}px 0 -{spill[0]}px" if any(spill) else ""
    return text and element("div", text, class_=" ".join(names), style=margin)


def _run(text: str, style: Json) -> SafeString:
    names, declarations = " ".join(css.classes(style)), ";".join(css.declarations(style))
    return element("span", text, class_=names, style=declarations)


def _sparkline(chart: Json) -> str:
    values, color = chart["values"], css.color(chart["color"])
    if chart["type"] == "stacked":
        values = [(value > 0) - (value < 0) for value in values]
    scale = values if chart["type"] == "line" else [0, *values]
    low, high = min(scale, default=0), max(scale, default=0)

    def depth(value: float) -> str:
        return f"{(high - value) / (high - low) if high > low else 0.5:.2f}"

    if chart["type"] == "line":
        points = " ".join(f"{at + 0.5},{depth(value)}" for at, value in enumerate(values))
        shape = element("polyline", points=points, fill="none", stroke=color)
    else:
        bars = (f"M{at}.1 {depth(0)}V{depth(y)}h.8V{depth(0)}z" for at, y in enumerate(values))
        shape = element("path", d="".join(bars), fill=color)
    return element("svg", shape, viewBox=f"0 -.1 {len(values)} 1.2", preserveAspectRatio="none")
