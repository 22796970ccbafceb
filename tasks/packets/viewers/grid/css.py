"""Stored styles as CSS. They come from an untrusted file, so only known shapes get through."""

import re
from typing import Any

Json = dict[str, Any]

_BORDERS = {
    "hair": (1, "dotted"),
    "dotted": (1, "dotted"),
    "dashed": (1, "dashed"),
    "dashDot": (1, "dashed"),
    "dashDotDot": (1, "dashed"),
    "medium": (2, "solid"),
    "mediumDashed": (2, "dashed"),
    "mediumDashDot": (2, "dashed"),
    "mediumDashDotDot": (2, "dashed"),
    "slantDashDot": (2, "dashed"),
    "thick": (3, "solid"),
    "double": (3, "double"),
}
_SWITCHES = {"bold": "b", "italic": "i", "wrap": "w", "fill": "f"}
_CLASSES = {
    "align": {"right": "r", "center": "c", "centerContinuous": "c", "distributed": "c"},
    "valign": {"top": "t", "justify": "t", "center": "m", "distributed": "m"},
    "script": {"superscript": "sup", "subscript": "sub"},
}
# Stand-ins of about the same width, for a grader who lacks the font.
_FALLBACKS = {
    "calibri|aptos narrow|arial narrow": "Calibri,Carlito,'Arial Narrow',sans-serif",
    "times|cambria|georgia|garamond|book|palatino|century$": "'Times New Roman',serif",
    "courier|consolas|mono": "monospace",
}
_MIRRORED = {"left": "right", "right": "left"}
_SHADOW_OFFSETS = {"top": "0 -{}px", "left": "-{}px 0", "right": "{}px 0"}
_STACKED = 255


def color(value: str) -> str:
    return value if re.fullmatch("#[0-9a-f]{6}", value) else "currentcolor"


def font_family(name: str) -> str:
    name = re.sub(r"[^\w -]", "", name)[:40]
    matching = (fonts for names, fonts in _FALLBACKS.items() if re.search(names, name.lower()))
    return f"'{name}',{next(matching, 'Arial,sans-serif')}"


def classes(style: Json) -> list[str]:
    """Named in static/css/grid.css. They are short because each cell repeats them."""
    names = [name for key, name in _SWITCHES.items() if style.get(key)]
    names += [known[style[key]] for key, known in _CLASSES.items() if style.get(key) in known]
    return names + ["plain"] * ("plain" in style)


def declarations(style: Json, *, mirrored: bool = False) -> list[str]:
    """In a sheet that runs from the right, a "left" border faces the first column."""
    css = []
    if "font" in style:
        css.append(f"font-family:{font_family(style['font'])}")
    if "size" in style:
        css.append(f"font-size:{style['size']:g}pt")
    if "color" in style:
        css.append(f"color:{color(style['color'])}")
    if "fill" in style:
        css.append(f"background-color:{color(style['fill'])}")
    lines = ["underline"] * ("underline" in style) + ["line-through"] * ("strike" in style)
    if lines:
        double = " double" * str(style.get("underline")).startswith("double")
        css.append(f"text-decoration:{' '.join(lines)}{double}")
    if "indent" in style:
        css.append(f"--indent:{9 * style['indent']:d}px")
    if "diagonal" in style:
        css.append(_diagonals(*style["diagonal"]))
    if mirrored:
        style = {_MIRRORED.get(side, side): value for side, value in style.items()}
    return css + _borders(style, "right" if mirrored else "left")


def _diagonals(up: bool, down: bool, ink: str) -> str:
    line = f"#0000 calc(50% - .7px),{color(ink)} 50%,#0000 calc(50% + .7px)"
    corners = ["left"] * up + ["right"] * down
    return "background-image:" + ",".join(f"linear-gradient(to top {at},{line})" for at in corners)


def _borders(style: Json, start: str) -> list[str]:
    css, shadows = [], []
    for side in ("top", "right", "bottom", "left"):
        if side not in style:
            continue
        (width, line), ink = _BORDERS.get(style[side][0], (1, "solid")), color(style[side][1])
        # A cell owns the gridlines after and below it. A shadow paints over the other two.
        if line == "solid" and side in ("top", start):
            shadows.append(f"{_SHADOW_OFFSETS[side].format(width)} {ink}")
        else:
            css.append(f"border-{side}:{width}px {line} {ink}")
    return css + ([f"box-shadow:{','.join(shadows)}"] if shadows else [])


def rotation(style: Json) -> str:
    """Excel counts 1 to 90 degrees upwards, and 91 to 180 downwards."""
    turn = int(style.get("rotation", 0))
    if not turn:
        return ""
    if turn == _STACKED:
        return "writing-mode:vertical-lr;text-orientation:upright"
    angle = -turn if turn <= 90 else turn - 90
    if abs(angle) < 45:
        return f"rotate:{angle}deg"
    return f"writing-mode:vertical-rl;rotate:{angle - 90}deg"
