"""The looks of tables and pivot tables, which a workbook names but does not store."""

import re

from blindgrade.documents.spreadsheetml.areas import Area, parse_area
from blindgrade.documents.spreadsheetml.package import Element, Package, find, flag, integer

from .colors import WHITE, Palette, tint
from .extent import Extent
from .sheets import Sheet
from .styles import Style, Styles

TableLook = dict[str, Style]
"""Styles by the part of the table, named as in a workbook's own table styles."""

_Row = dict[int, Style]
_Painted = dict[tuple[int, ...], tuple[_Row | None, _Row]]
"""A row before and after. The first is kept so that its id, which is in the key, stays its own."""

_BOLD: Style = {"bold": True}


def apply_table_styles(package: Package, sheet: Sheet, styles: Styles, extent: Extent) -> None:
    filters = sheet.settings.findall("autoFilter")
    tables = [(part, "tableStyleInfo") for part in package.related(sheet.entry.part, "table")]
    pivots = package.related(sheet.entry.part, "pivotTable")
    for part, info_name in tables + [(part, "pivotTableStyleInfo") for part in pivots]:
        root = package.read(part)
        name = find(root, info_name).get("name", "")
        look = styles.custom_table_styles.get(name) or _built_in(name, styles.palette)
        if part in pivots:
            regions = _pivot_regions(root)
        else:
            regions = _table_regions(root)
            filters += root.findall("autoFilter")
        painted: _Painted = {}
        for region, area in regions:
            _paint(sheet, extent, area, look.get(region, {}), painted)
    for element in filters:
        if filtered := parse_area(element.get("ref", "")):
            columns = element.iter("filterColumn")
            bare = {
                filtered.left + integer(at, "colId") for at in columns if flag(at, "hiddenButton")
            }
            for row, column in extent.positions(filtered._replace(bottom=filtered.top)):
                if column not in bare:
                    sheet.mark((row, column), filter=True)


def _paint(sheet: Sheet, extent: Extent, area: Area, style: Style, painted: _Painted) -> None:
    """Rows that are painted alike share the result, so a long table costs little."""
    below = sheet.below
    for row in extent.rows_in(area) if style else ():
        old, is_top, is_bottom = below.rows.get(row), row == area.top, row == area.bottom
        key = (id(old), id(style), area.left, area.right, is_top, is_bottom)
        if key not in painted:
            new = dict(old or {})
            plain = {key: value for key, value in style.items() if not isinstance(value, tuple)}
            for column in extent.columns_in(area):
                borders = {
                    "top": style.get("top") if is_top else None,
                    "left": style.get("left") if column == area.left else None,
                    "bottom": style.get("bottom" if is_bottom else "horizontal"),
                    "right": style.get("right" if column == area.right else "vertical"),
                }
                drawn = {side: border for side, border in borders.items() if border}
                new[column] = below.shared(new.get(column, {}) | plain | drawn)
            painted[key] = (old, new)
        below.rows[row] = painted[key][1]


def _table_regions(table: Element) -> list[tuple[str, Area]]:
    whole = parse_area(table.get("ref", ""))
    if not whole:
        return []
    info = find(table, "tableStyleInfo")
    top = whole.top + integer(table, "headerRowCount", 1)
    bottom = whole.bottom - integer(table, "totalsRowCount")
    regions = [("wholeTable", whole)]
    if flag(info, "showColumnStripes"):
        for column in range(whole.left, whole.right + 1):
            stripe = "second" if (column - whole.left) % 2 else "first"
            regions.append((f"{stripe}ColumnStripe", Area(top, column, bottom, column)))
    if flag(info, "showRowStripes"):
        for row in range(max(top, whole.top), min(bottom, whole.bottom) + 1):
            stripe = "second" if (row - top) % 2 else "first"
            regions.append((f"{stripe}RowStripe", whole._replace(top=row, bottom=row)))
    if flag(info, "showFirstColumn"):
        regions.append(("firstColumn", whole._replace(right=whole.left)))
    if flag(info, "showLastColumn"):
        regions.append(("lastColumn", whole._replace(left=whole.right)))
    return [
        *regions,
        ("headerRow", whole._replace(bottom=top - 1)),
        ("totalRow", whole._replace(top=bottom + 1)),
    ]


def _pivot_regions(pivot: Element) -> list[tuple[str, Area]]:
    location = find(pivot, "location")
    whole = parse_area(location.get("ref", ""))
    if not whole:
        return []
    top = whole.top + integer(location, "firstDataRow", 1)
    regions = [("wholeTable", whole), ("headerRow", whole._replace(bottom=top - 1))]
    levels = len(find(pivot, "rowFields"))
    for row, item in enumerate(pivot.iterfind("rowItems/i"), top):
        line, kind = whole._replace(top=row, bottom=row), item.get("t", "data")
        if kind == "grand":
            regions.append(("totalRow", line))
        elif kind not in ("data", "blank") or (not integer(item, "r") and len(item) < levels):
            regions.append(("firstRowSubheading", line))
    return regions


def _built_in(name: str, palette: Palette) -> TableLook:
    """Each family of Excel's gallery comes in black and the six accents."""
    match = re.fullmatch(r"(Table|Pivot)Style(Light|Medium|Dark)([1-9]\d?)", name)
    if not match:
        return {}
    family, accent = divmod(int(match[3]) - 1, 7)
    if match.group(1, 2) == ("Table", "Dark") and family:
        accent = max(0, 2 * accent - 1)
    color = palette.theme[3 + accent if accent else 1]
    if match[1] == "Pivot":
        return _pivot_look(match[2], color)
    look = _table_looks(color, palette.theme[1]).get((match[2], family), {})
    look = dict.fromkeys(("headerRow", "totalRow", "firstColumn", "lastColumn"), _BOLD) | look
    return look | {"firstColumnStripe": look.get("firstRowStripe", {})}


def _solid(color: str) -> Style:
    return {"fill": color, "color": WHITE, "bold": True}


def _lines(color: str, *sides: str, kind: str = "thin") -> Style:
    return dict.fromkeys(sides, (kind, color))


def _table_looks(color: str, ink: str) -> dict[tuple[str, int], TableLook]:
    pale, light, soft = tint(color, 0.8), tint(color, 0.6), tint(color, 0.4)
    box, grid = ("top", "right", "bottom", "left"), ("horizontal", "vertical")
    total = _BOLD | _lines(color, "top", kind="double")
    whole_header_stripe_total = {
        ("Light", 0): (
            _lines(color, "top", "bottom") | {"color": tint(color, -0.25)},
            _BOLD | _lines(color, "bottom"),
            {"fill": pale},
            _BOLD | _lines(color, "top"),
        ),
        ("Light", 1): (_lines(color, *box), _solid(color), _lines(color, "top", "bottom"), total),
        ("Light", 2): (
            _lines(color, *box, *grid),
            _BOLD | _lines(color, "bottom", kind="medium"),
            {"fill": pale},
            total,
        ),
        ("Medium", 0): (_lines(soft, *box, "horizontal"), _solid(color), {"fill": pale}, total),
        ("Medium", 1): (
            _lines(WHITE, *grid) | {"fill": pale},
            _solid(color) | _lines(WHITE, "bottom", kind="thick"),
            {"fill": light},
            _solid(color),
        ),
        ("Medium", 2): (
            _lines(ink, "top", "bottom", kind="medium"),
            _solid(color),
            {"fill": tint(WHITE, -0.15)},
            total,
        ),
        ("Medium", 3): (_lines(soft, *box, *grid) | {"fill": pale}, _BOLD, {"fill": light}, total),
        ("Dark", 0): (
            {"fill": tint(color, 0.45) if color == ink else color, "color": WHITE},
            _solid(ink),
            {"fill": tint(color, 0.25 if color == ink else -0.25)},
            _solid(tint(color, -0.5)),
        ),
        ("Dark", 1): ({"fill": pale}, _solid(color), {"fill": light}, total),
    }
    regions = ("wholeTable", "headerRow", "firstRowStripe", "totalRow")
    return {
        family: dict(zip(regions, parts, strict=True))
        for family, parts in whole_header_stripe_total.items()
    }


def _pivot_look(weight: str, color: str) -> TableLook:
    pale = _BOLD | {"fill": tint(color, 0.8)}
    rule = tint(color, 0.4)
    if weight == "Light":
        return {
            "headerRow": pale | _lines(rule, "bottom"),
            "firstRowSubheading": _BOLD | _lines(rule, "bottom"),
            "totalRow": pale | _lines(rule, "top"),
        }
    return {
        "headerRow": _solid(color),
        "firstRowSubheading": pale,
        "totalRow": _BOLD | _lines(color, "top", kind="double"),
    }
