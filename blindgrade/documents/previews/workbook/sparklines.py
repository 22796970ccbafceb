from collections.abc import Mapping

from blindgrade.documents.spreadsheetml.areas import parse_area
from blindgrade.documents.spreadsheetml.formulas import references_in

from .colors import BLACK, Palette
from .sheets import Sheet

_MOST_POINTS = 1000


def mark_sparklines(sheet: Sheet, sheets: Mapping[str, Sheet], palette: Palette) -> None:
    """`sheets` are the workbook's, by their names in lower case."""
    for group in sheet.settings.iter("sparklineGroup"):
        color = palette.read(group.find("colorSeries")) or BLACK
        for sparkline in group.iter("sparkline"):
            place = parse_area(sparkline.findtext("sqref", ""))
            values = _values(sparkline.findtext("f", ""), sheet, sheets)
            if place and values is not None:
                chart = {"type": group.get("type", "line"), "color": color, "values": values}
                sheet.mark((place.top, place.left), sparkline=chart)
            else:
                sheet.notices.add("sparklines")


def _values(formula: str, sheet: Sheet, sheets: Mapping[str, Sheet]) -> list[float] | None:
    reference = next(references_in(formula), None)
    source = sheets.get(reference.sheet.lower()) if reference and reference.sheet else sheet
    if not (reference and reference.area and source):
        return None
    top, left, bottom, right = reference.area
    if (bottom - top + 1) * (right - left + 1) > _MOST_POINTS:
        return None
    rows, columns = range(top, bottom + 1), range(left, right + 1)
    cells = (source.cells.get((row, column)) for row in rows for column in columns)
    return [cell.value for cell in cells if cell and isinstance(cell.value, float)]
