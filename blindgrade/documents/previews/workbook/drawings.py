"""Finds the charts, pictures and shapes of a sheet, and where they lie."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

from PIL.Image import Image

from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW, Area
from blindgrade.documents.spreadsheetml.package import (
    Element,
    Package,
    find,
    flag,
    number,
    without_namespaces,
)

from .sheets import Line, Sheet

EMU_PER_PIXEL = 9525
_CHART_SHEET_SIZE = (960, 640)
_LARGEST_SIDE = 10_000
_CONTENT = ("sp", "grpSp", "graphicFrame", "cxnSp", "pic", "AlternateContent")
_KINDS = {"pic": "picture", "graphicFrame": "chart"}


@dataclass
class Drawing:
    kind: str
    text: str
    area: Area
    """The cells under it. The offsets are from the first of them."""
    left: int
    top: int
    width: int
    height: int
    part: str
    content: Element | None
    """Its XML, or None where LibreOffice would draw only Excel's apology to older versions."""
    picture: Image | None = None
    bleed: int = 0
    """How far the picture reaches past the drawing, on each side."""


def read_drawings(package: Package, sheet: Sheet) -> list[Drawing]:
    drawings = []
    for part in package.related(sheet.entry.part, "drawing"):
        for anchor in package.parse(part).iterchildren("*"):
            # Alternatives at this level are mostly form controls, which controls.py reads.
            if str(anchor.tag).endswith("AlternateContent"):
                choice = anchor.find("{*}Choice/*")
                if choice is None or choice.find(".//{*}compatExt") is not None:
                    continue
                anchor = choice
            if drawing := _read_drawing(package, sheet, part, anchor):
                drawings.append(drawing)
    return drawings


def _read_drawing(package: Package, sheet: Sheet, part: str, anchor: Element) -> Drawing | None:
    content = next(anchor.iterchildren(*(f"{{*}}{name}" for name in _CONTENT)), None)
    plain = without_namespaces(deepcopy(anchor))
    if content is None or flag(find(plain, ".//cNvPr"), "hidden"):
        return None
    kind = _KINDS.get(str(content.tag).rpartition("}")[2], "shape")
    graphic = find(plain, ".//graphicData").get("uri", "").rpartition("/")[2]
    words = plain
    if graphic in ("chartex", "slicer", "timeslicer"):
        kind, content = "chart" if graphic == "chartex" else "slicer", None
        words = find(plain, ".//graphicData")
    if kind == "chart" and (
        link := package.relationships(part).get(find(plain, ".//chart").get("id", ""))
    ):
        words = find(package.read(link.part), "chart/title")
    lines = ("".join(run.text or "" for run in line.iter("t")) for line in words.iter("p"))

    area, left, top, width, height = place(plain, sheet)
    if sheet.entry.is_chart:
        # The chart fills its sheet, whatever size the file gives it.
        left, top, (width, height) = 0, 0, _CHART_SHEET_SIZE
    if not (width or height) or (kind != "shape" and not (width and height)):
        return None
    return Drawing(kind, "\n".join(lines).strip(), area, left, top, width, height, part, content)


def place(anchor: Element, sheet: Sheet) -> tuple[Area, int, int, int, int]:
    """The cells under a drawing, its offsets from the first of them, and its size."""
    column, left, right, width = _span(anchor, "col", "x", sheet.column, LAST_COLUMN)
    row, top, bottom, height = _span(anchor, "row", "y", sheet.row, LAST_ROW)
    return Area(row, column, bottom, right), left, top, width, height


def _span(
    anchor: Element, unit: str, axis: str, line: Callable[[int], Line], most: int
) -> tuple[int, int, int, int]:
    """Along one axis: the first line, the offset into it, the last line, and the length."""

    def size(index: int) -> int:
        return 0 if line(index).hidden else line(index).size

    def corner(name: str) -> tuple[int, float]:
        index = max(1, min(most, int(anchor.findtext(f"{name}/{unit}") or 0) + 1))
        offset = float(anchor.findtext(f"{name}/{unit}Off") or 0) / EMU_PER_PIXEL
        return index, max(0, min(offset, size(index)))

    def walk(index: int, distance: float) -> tuple[int, float]:
        while index < most and distance > size(index):
            index, distance = index + 1, distance - size(index)
        return index, distance

    if anchor.find("from") is None:
        first, offset = walk(1, number(find(anchor, "pos"), axis) / EMU_PER_PIXEL)
    else:
        first, offset = corner("from")
    if anchor.find("to") is None:
        length = number(find(anchor, "ext"), f"c{axis}") / EMU_PER_PIXEL
    else:
        last, end = corner("to")
        length = sum(map(size, range(first, last))) + end - offset
    length = max(0, min(_LARGEST_SIDE, length))
    return first, round(offset), walk(first, offset + length)[0], round(length)
