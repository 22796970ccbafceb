from pathlib import Path
from tempfile import TemporaryDirectory

from blindgrade.documents.office import convert
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.spreadsheetml.cells import shared_strings
from blindgrade.documents.spreadsheetml.package import Package, find, flag, open_package

from .blocks import PartWriter, store_sheet
from .circular_references import mark_circular_references
from .conditional_formats import apply_rules, read_rules
from .drawing_pictures import draw
from .drawings import read_drawings
from .extent import find_extent
from .rule_formulas import answer
from .sheets import check_size, read_sheet
from .sparklines import mark_sparklines
from .styles import read_styles
from .table_styles import apply_table_styles

_CONVERTED = (".ods", ".xls")


def preview_workbook(path: Path, folder: Path) -> Preview:
    """Write the grid of every sheet of a scrubbed workbook into `folder`.

    LibreOffice runs once for an .ods or .xls, once if there are drawings, and once if
    conditional formats have formulas.
    """
    with TemporaryDirectory() as scratch:
        if path.suffix.lower() in _CONVERTED:
            # On loading, LibreOffice calculates the formulas that have no value, and no others.
            [path] = convert(path, Path(scratch, "file.xlsx"), filter="Calc MS Excel 2007 XML")
        with open_package(path) as package:
            return _preview(package, PartWriter(folder))


def _preview(package: Package, writer: PartWriter) -> Preview:
    styles, strings = read_styles(package), shared_strings(package)
    sheets = []
    for entry in package.sheets:
        sheets.append(read_sheet(package, entry, strings, styles))
        check_size(sum(len(sheet.cells) for sheet in sheets))
    mark_circular_references(sheets)
    by_name = {sheet.entry.name.lower(): sheet for sheet in sheets}

    plans = []
    for sheet in sheets:
        drawings = read_drawings(package, sheet)
        mark_sparklines(sheet, by_name, styles.palette)
        extent = find_extent(sheet, styles, [drawing.area for drawing in drawings])
        apply_table_styles(package, sheet, styles, extent)
        plans.append((sheet, extent, drawings, read_rules(sheet, extent)))
    draw(package, [drawing for _, _, drawings, _ in plans for drawing in drawings])
    answers = answer(
        package, (q for *_, rules in plans for rule in rules for q in rule.questions())
    )

    date1904 = flag(find(package.book, "workbookPr"), "date1904")
    entries = []
    for sheet, extent, drawings, rules in plans:
        apply_rules(rules, styles, answers)
        entries.append(store_sheet(sheet, extent, drawings, styles, writer, date1904=date1904))
    return writer.finish(entries)
