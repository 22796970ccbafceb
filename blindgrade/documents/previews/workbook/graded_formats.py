"""Colour scales, data bars and icon sets: the rules that place a number among its neighbours."""

from collections.abc import Mapping
from itertools import pairwise

from blindgrade.documents.spreadsheetml.areas import Position
from blindgrade.documents.spreadsheetml.cells import Value
from blindgrade.documents.spreadsheetml.package import Element, find, flag, integer

from .colors import WHITE, Palette, blend
from .sheets import Sheet

_RED, _AMBER, _GREEN, _GREY, _BLUE = "#d6453a", "#e0a800", "#3f9c63", "#6b6b6b", "#3f74b5"
_LIGHTS = (_RED, _AMBER, _GREEN)
# From the lowest value to the highest.
_ICON_SETS = {
    "3Arrows": ("↓→↑", _LIGHTS),
    "3ArrowsGray": ("↓→↑", (_GREY,) * 3),
    "3Flags": ("⚑⚑⚑", _LIGHTS),
    "3Signs": ("◆▲●", _LIGHTS),
    "3Stars": ("☆✬★", (_AMBER,) * 3),
    "3Symbols": ("✗!✓", _LIGHTS),
    "3Symbols2": ("✗!✓", _LIGHTS),
    "3TrafficLights1": ("●●●", _LIGHTS),
    "3Triangles": ("▼▬▲", _LIGHTS),
    "4Arrows": ("↓↘↗↑", (_RED, _AMBER, _AMBER, _GREEN)),
    "4ArrowsGray": ("↓↘↗↑", (_GREY,) * 4),
    "4Rating": ("▂▄▆█", (_BLUE,) * 4),
    "4RedToBlack": ("●●●●", ("#333333", "#b0b0b0", "#f0a9a0", _RED)),
    "4TrafficLights": ("●●●●", ("#333333", *_LIGHTS)),
    "5Arrows": ("↓↘→↗↑", (_RED, _AMBER, _AMBER, _AMBER, _GREEN)),
    "5ArrowsGray": ("↓↘→↗↑", (_GREY,) * 5),
    "5Boxes": ("▁▂▄▆█", (_BLUE,) * 5),
    "5Quarters": ("○◔◑◕●", (_GREY,) * 5),
    "5Rating": ("▁▂▄▆█", (_BLUE,) * 5),
}


def _formula(threshold: Element) -> str:
    if threshold.get("type") in ("min", "max", "autoMin", "autoMax"):
        return ""
    return (threshold.get("val") or threshold.findtext("f") or "").lstrip("=")


def threshold_formulas(rule: Element) -> list[str]:
    return [formula for formula in map(_formula, rule.iterfind("*/cfvo")) if formula]


def apply_graded_format(
    sheet: Sheet,
    rule: Element,
    numbers: dict[Position, float],
    operands: Mapping[str, Value],
    palette: Palette,
) -> None:
    settings = find(rule, rule.get("type", ""))
    thresholds = settings.findall("cfvo")
    if not numbers or len(thresholds) < 2:
        return
    ordered = sorted(numbers.values())
    limits = [_limit(each, operands.get(_formula(each)), ordered) for each in thresholds]
    colors = [palette.read(color) or WHITE for color in settings.iter("color", "fillColor")]
    for position, value in numbers.items():
        if settings.tag == "colorScale" and len(colors) == len(limits):
            fill = _scale_color(value, limits, colors)
            sheet.above.lay_under(position, {"fill": fill})
        elif settings.tag == "dataBar":
            sheet.mark(
                position, bar=_bar(value, limits, thresholds[0], colors[0] if colors else _BLUE)
            )
        elif settings.tag == "iconSet" and (icon := _icon(settings, value, limits)):
            sheet.mark(position, icon=icon)
        if not flag(settings, "showValue", True):
            sheet.above.lay_under(position, {"format": ";;;"})


def _limit(threshold: Element, operand: Value, ordered: list[float]) -> float:
    kind, amount = threshold.get("type", ""), operand if isinstance(operand, float) else 0.0
    if kind == "percent":
        return ordered[0] + (ordered[-1] - ordered[0]) * amount / 100
    if kind == "percentile":
        index, share = divmod(max(0, min(100, amount)) / 100 * (len(ordered) - 1), 1)
        pair = ordered[int(index) : int(index) + 2]
        return pair[0] + (pair[-1] - pair[0]) * share
    return {"min": ordered[0], "max": ordered[-1]}.get(kind.lower().removeprefix("auto"), amount)


def _share(value: float, low: float, high: float) -> float:
    return max(0.0, min(1.0, (value - low) / (high - low))) if high > low else float(value >= high)


def _scale_color(value: float, limits: list[float], colors: list[str]) -> str:
    for (low, start), (high, end) in pairwise(zip(limits, colors, strict=True)):
        if value < high:
            return blend(start, end, _share(value, low, high))
    return colors[-1]


def _bar(value: float, limits: list[float], lowest: Element, color: str) -> tuple[int, int, str]:
    """Where the bar starts and ends, in percent of the cell. Negative bars run left, in red."""
    low = min(0.0, limits[0]) if lowest.get("type") in ("min", "autoMin") else limits[0]
    start, end = sorted(round(100 * _share(edge, low, limits[-1])) for edge in (0, value))
    return start, end, _RED if value < 0 else color


def _icon(settings: Element, value: float, limits: list[float]) -> tuple[str, str] | None:
    steps = zip(limits[1:], settings.findall("cfvo")[1:], strict=True)
    level = sum(value > at or (value == at and flag(step, "gte", True)) for at, step in steps)
    if flag(settings, "reverse"):
        level = len(limits) - 1 - level
    name, custom = settings.get("iconSet", ""), settings.findall("cfIcon")
    if level < len(custom):
        name, level = custom[level].get("iconSet", ""), integer(custom[level], "iconId")
    signs, colors = _ICON_SETS.get(name, _ICON_SETS["3TrafficLights1"])
    return (signs[level], colors[level]) if name != "NoIcons" and 0 <= level < len(signs) else None
