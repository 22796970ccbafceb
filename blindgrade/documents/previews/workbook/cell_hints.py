"""What a cell shows only under the pointer or when selected: its link, and its drop-down list."""

from collections.abc import Mapping
from itertools import islice
from urllib.parse import urlsplit

from blindgrade.documents.spreadsheetml.areas import parse_area, parse_areas
from blindgrade.documents.spreadsheetml.formulas import references_in
from blindgrade.documents.spreadsheetml.package import Package, flag

from .extent import Extent
from .number_formats import format_value
from .sheets import Sheet
from .stored import Json

_MOST_CHOICES = 50


def mark_links(package: Package, sheet: Sheet, extent: Extent) -> None:
    links = sheet.settings.findall("hyperlinks/hyperlink")
    targets = package.outside_targets(sheet.entry.part) if links else {}
    for link in links:
        target = targets.get(link.get("id", ""))
        words = _outside_place(target) if target else link.get("location")
        area = parse_area(link.get("ref", ""))
        for position in extent.positions(area) if area and words else ():
            sheet.mark(position, link=words)


def _outside_place(target: str) -> str:
    """No more than the site. A path or a query may tell who made the link."""
    try:
        address = urlsplit(target)
    except ValueError:
        return "an address that is not valid"
    if address.scheme in ("http", "https") and address.hostname:
        return address.hostname
    return "an e-mail address" if address.scheme == "mailto" else "another file"


def read_lists(package: Package, sheet: Sheet, sheets: Mapping[str, Sheet]) -> list[Json]:
    """`sheets` are the workbook's, by their names in lower case."""
    defined = package.book.iterfind("definedNames/definedName")
    names = {name.get("name", "").lower(): name.text or "" for name in defined}
    lists = []
    for rule in sheet.settings.iterfind(".//dataValidation[@type='list']"):
        areas = parse_areas(rule.get("sqref") or rule.findtext("sqref") or "")
        formula = rule.findtext("formula1/f") or rule.findtext("formula1") or ""
        # Despite its name, the attribute hides the list.
        if areas and formula and not flag(rule, "showDropDown"):
            choices = _choices(names.get(formula.lstrip("=").lower(), formula), sheet, sheets)
            shown = ", ".join(choices[:_MOST_CHOICES]) + ", …" * (len(choices) > _MOST_CHOICES)
            lists.append({"areas": areas, "choices": shown})
    return lists


def _choices(formula: str, sheet: Sheet, sheets: Mapping[str, Sheet]) -> list[str]:
    if formula.startswith('"'):
        return [choice.strip() for choice in formula[1:-1].replace('""', '"').split(",")]
    reference = next(references_in(formula), None)
    source = sheets.get(reference.sheet.lower()) if reference and reference.sheet else sheet
    if not (reference and reference.area and source) or not formula.endswith(reference.text):
        return [f"={formula.lstrip('=')}"]
    top, left, bottom, right = reference.area
    rows = (cells for number, cells in source.cells.rows.items() if top <= number <= bottom)
    values = (cell.value for row in rows for at, cell in row.items() if left <= at <= right)
    texts = (format_value(value).text for value in values)
    return list(islice(filter(None, texts), _MOST_CHOICES + 1))
