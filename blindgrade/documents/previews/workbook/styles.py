from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS

from blindgrade.documents.spreadsheetml.cells import run_text
from blindgrade.documents.spreadsheetml.package import Element, Package, find, flag, integer, number

from .colors import BLACK, WHITE, Palette, blend

Style = dict[str, Any]
"""The keys are listed in docs/workbooks.md. One that is absent leaves the layer below to show."""

SIDES = ("top", "right", "bottom", "left")
DEFAULT_FONT: Style = {"font": "Calibri", "size": 11.0}

# The formats that Excel takes from the reader's region, as it shows them in the United States.
_BUILTIN_FORMATS = {
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "m/d/yyyy"),
    22: "m/d/yyyy h:mm",
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
    47: "mm:ss.0",
}
_DIAGONALS = ("diagonalUp", "diagonalDown")
_INK_SHARES = {"gray0625": 0.0625, "gray125": 0.125, "mediumGray": 0.5, "darkGray": 0.75}


class Styles:
    """A workbook's formats: of cells, and the differences that rules and tables lay over them."""

    def __init__(self, root: Element, theme: Element) -> None:
        self.palette = Palette(theme, root)
        self._codes = {**BUILTIN_FORMATS, **_BUILTIN_FORMATS} | {
            integer(entry, "numFmtId"): entry.get("formatCode", "General")
            for entry in root.iterfind("numFmts/numFmt")
        }
        fonts = [self._font(font) for font in _entries(root, "fonts", "font")]
        normal = DEFAULT_FONT | (fonts[0] if fonts else {})
        self.font = {key: normal[key] for key in DEFAULT_FONT}
        plain = {**self.font, "color": BLACK}
        self._tables = {
            "fontId": [
                {key: value for key, value in font.items() if value and value != plain.get(key)}
                for font in fonts
            ],
            "fillId": [self._fill(fill) for fill in _entries(root, "fills", "fill")],
            "borderId": [self._border(border) for border in _entries(root, "borders", "border")],
        }
        self._cells = dict(enumerate(map(self._cell_format, _entries(root, "cellXfs", "xf"))))
        self.centred_across = {
            index
            for index, style in self._cells.items()
            if style.get("align") == "centerContinuous"
        }
        self.differences = dict(enumerate(map(self.difference, _entries(root, "dxfs", "dxf"))))
        self.custom_table_styles = {
            style.get("name", ""): {
                part.get("type", ""): self.differences.get(integer(part, "dxfId", -1), {})
                for part in style.iter("tableStyleElement")
            }
            for style in root.iterfind("tableStyles/tableStyle")
        }

    def of_cell(self, index: int) -> Style:
        return self._cells.get(index, {})

    def is_visible(self, index: int) -> bool:
        """Whether an empty cell shows this format."""
        return not self.of_cell(index).keys().isdisjoint(("fill", "diagonal", *SIDES))

    def difference(self, element: Element) -> Style:
        style = self._font(find(element, "font")) | self._border(find(element, "border"))
        pattern = find(element, "fill/patternFill")
        # Unlike a cell's solid fill, this one is in the background colour.
        fill = self.palette.read(pattern.find("bgColor"))
        if fill and pattern.get("patternType", "solid") == "solid":
            style["fill"] = fill
        else:
            style |= self._fill(find(element, "fill"))
        if code := find(element, "numFmt").get("formatCode"):
            style["format"] = code
        return style

    def runs(self, rich_text: Element) -> list[tuple[str, Style]]:
        runs: list[tuple[str, Style]] = [(run_text(rich_text), {})]
        plain = {"bold": False, "italic": False, "color": BLACK}
        for run in rich_text.iterfind("{*}r"):
            font = run.find("{*}rPr")
            runs.append((run_text(run), {} if font is None else plain | self._font(font)))
        return [run for run in runs if run[0]]

    def _cell_format(self, element: Element) -> Style:
        style: Style = {}
        for attribute, table in self._tables.items():
            if 0 <= (index := integer(element, attribute)) < len(table):
                style |= table[index]
        alignment = find(element, "alignment")
        horizontal, vertical = alignment.get("horizontal"), alignment.get("vertical")
        code = self._codes.get(integer(element, "numFmtId"))
        settings = {
            "format": code != "General" and code,
            "align": horizontal != "general" and horizontal,
            "valign": vertical != "bottom" and vertical,
            "wrap": flag(alignment, "wrapText") or "justify" in (horizontal, vertical),
            "shrink": flag(alignment, "shrinkToFit"),
            "indent": integer(alignment, "indent"),
            "rotation": integer(alignment, "textRotation"),
        }
        return style | {key: value for key, value in settings.items() if value}

    def _font(self, element: Element) -> Style:
        style: Style = {}
        switches = {"b": "bold", "i": "italic", "strike": "strike"}
        for child in element.iterchildren("*"):
            name = str(child.tag).rpartition("}")[2]
            if name in switches:
                style[switches[name]] = flag(child, "val", True)
            elif name in ("name", "rFont") and child.get("val"):
                style["font"] = child.get("val")
            elif name == "sz":
                style["size"] = max(1.0, min(409.0, number(child, "val", 11)))
            elif name == "u":
                style["underline"] = child.get("val") != "none" and child.get("val", "single")
            elif name == "vertAlign" and child.get("val") != "baseline":
                style["script"] = child.get("val")
            elif name == "color":
                style["color"] = self.palette.read(child) or BLACK
        return style

    def _fill(self, element: Element) -> Style:
        """Patterns and gradients become the one colour that they average to."""
        stops = [self.palette.read(stop) or WHITE for stop in element.iterfind("*/stop/color")]
        if stops:
            return {"fill": blend(stops[0], stops[len(stops) // 2], 0.5)}
        pattern = find(element, "patternFill")
        kind, ink = pattern.get("patternType", "none"), self.palette.read(pattern.find("fgColor"))
        if kind == "none":
            return {}
        if kind == "solid":
            return {"fill": ink or WHITE}
        share = _INK_SHARES.get(kind, 0.5 if kind.startswith("dark") else 0.25)
        paper = self.palette.read(pattern.find("bgColor")) or WHITE
        return {"fill": blend(paper, ink or BLACK, share)}

    def _border(self, element: Element) -> Style:
        style: Style = {
            str(side.tag): (side.get("style"), self.palette.read(side.find("color")) or BLACK)
            for side in element.iterchildren(*SIDES, "horizontal", "vertical")
            if side.get("style", "none") != "none"
        }
        diagonal, up, down = find(element, "diagonal"), *(flag(element, at) for at in _DIAGONALS)
        if (up or down) and diagonal.get("style", "none") != "none":
            style["diagonal"] = (up, down, self.palette.read(diagonal.find("color")) or BLACK)
        return style


def read_styles(package: Package) -> Styles:
    return Styles(*(package.read_related(package.main, kind) for kind in ("styles", "theme")))


def _entries(root: Element, group: str, name: str) -> list[Element]:
    """A group's entries, of which some writers offer alternatives."""
    children = find(root, group).iterchildren(name, "AlternateContent")
    return [child if child.tag == name else find(child, f"Fallback/{name}") for child in children]
