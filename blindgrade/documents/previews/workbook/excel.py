import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from blindgrade.documents.cached_values import fill_cached_values
from blindgrade.documents.office import convert
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.spreadsheetml.cells import shared_strings
from blindgrade.documents.spreadsheetml.package import Package, find, flag, open_package

from .blocks import store_sheet
from .cell_hints import mark_links, read_lists
from .cell_pictures import read_cell_pictures
from .circular_references import mark_circular_references
from .conditional_formats import apply_rules, read_rules
from .controls import read_controls
from .drawing_pictures import draw
from .drawings import read_drawings
from .extent import find_extent
from .parts import PartWriter
from .rule_formulas import answer
from .sheets import Sheet, read_sheet
from .sparklines import mark_sparklines
from .styles import read_styles
from .table_styles import apply_table_styles

MOST_CELLS = 15_000_000
_CELLS_FOR_ANY_SHEET = 100_000


def preview_workbook(path: Path, folder: Path) -> Preview:
    """Write the grid of every sheet of a scrubbed workbook into `folder`.

    LibreOffice runs once for an .ods, once if there are drawings, and once if
    conditional formats have formulas.
    """
    with TemporaryDirectory() as scratch:
        if path.suffix == ".ods":
            # On loading, LibreOffice calculates the formulas that have no value, and no others.
            [path] = convert(path, Path(scratch, "file.xlsx"), filter="Calc MS Excel 2007 XML")
            # This takes back the errors that are only its own.
            fill_cached_values(path)
        with open_package(path) as package, _without_garbage_collection():
            return _preview(package, PartWriter(folder))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """It would walk over millions of cells again and again, and find no cycle among them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _preview(package: Package, writer: PartWriter) -> Preview:
    styles, strings = read_styles(package), shared_strings(package)
    sheets: list[Sheet] = []
    for entry in package.sheets:
        room = max(MOST_CELLS - sum(sheet.size for sheet in sheets), _CELLS_FOR_ANY_SHEET)
        sheets.append(read_sheet(package, entry, strings, styles, most_cells=room))
    mark_circular_references(sheets)
    by_name = {sheet.entry.name.lower(): sheet for sheet in sheets}

    plans = []
    for sheet in sheets:
        drawings = read_cell_pictures(package, sheet) + read_drawings(package, sheet)
        drawings += read_controls(package, sheet, by_name)
        sheet.lists = read_lists(package, sheet, by_name)
        mark_sparklines(sheet, by_name, styles.palette)
        extent = find_extent(sheet, styles, [drawing.area for drawing in drawings])
        mark_links(package, sheet, extent)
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
