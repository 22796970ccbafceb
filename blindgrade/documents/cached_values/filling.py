import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.formats import identify
from blindgrade.documents.office import convert
from blindgrade.documents.scrubbing import scrub
from blindgrade.documents.spreadsheetml.areas import Area, parse_area
from blindgrade.documents.spreadsheetml.cells import (
    CellReader,
    ErrorValue,
    Value,
    read_cells,
    shared_strings,
)
from blindgrade.documents.spreadsheetml.dependencies import Address
from blindgrade.documents.spreadsheetml.formulas import without_missing_sheets
from blindgrade.documents.spreadsheetml.package import Element, Package, find, open_package
from blindgrade.documents.spreadsheetml.scratch import ScratchCopy, append, remove

from .doubt import doubtful_cells

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def fill_cached_values(path: Path) -> None:
    """Calculate what a scrubbed workbook's formulas lack, and write the values into it.

    A result that Excel might not share is left out. With nothing lacking, the file is not touched.
    """
    # Beside the file, so that it is replaced in one step.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        filled, scrubbed = (Path(folder, name + path.suffix) for name in ("filled", "scrubbed"))
        with open_package(path) as package:
            if not _fill(package, filled):
                return
        scrub(filled, scrubbed, identify(filled))
        scrubbed.replace(path)


def _fill(package: Package, target: Path) -> bool:
    formulas, stored = _read(package)
    # XlsxWriter stores a zero for every result.
    all_zero = all(stored[address] in (None, 0) for address in formulas)
    lacking = {at: formula for at, formula in formulas.items() if all_zero or stored[at] is None}
    if not lacking:
        return False
    copy = ScratchCopy(package)
    cells = list(_result_cells(package, copy, lacking))
    for _, _, element in cells:
        _write(element, None)

    results = _calculate(copy.save(target), everything=all_zero)
    values = stored | {address: results.get(address) for _, address, _ in cells}
    doubtful = doubtful_cells(package, lacking, values)
    for formula, address, element in cells:
        if formula not in doubtful:
            _write(element, values[address])
    copy.save(target)
    return True


def _calculate(path: Path, *, everything: bool) -> dict[Address, Value]:
    """LibreOffice always works out formulas with no value. Forcing the rest could spoil theirs."""
    source, target = path.with_stem("question"), path.with_name("answer.xlsx")
    with open_package(path) as package:
        copy = ScratchCopy(package)
        copy.flatten_pivot_tables()
        # Excel gives #REF! for a sheet that is not there. LibreOffice fails to read the formula.
        names = {sheet.name.lower() for sheet in package.sheets}
        for sheet in package.sheets:
            for formula in copy.edit(sheet.part).iterfind("{*}sheetData/*/*/{*}f"):
                formula.text = formula.text and without_missing_sheets(formula.text, names)
        copy.save(source)
    convert(source, target, filter="Calc MS Excel 2007 XML", recalculate=everything)
    with open_package(target) as result:
        return _read(result)[1]


def _read(package: Package) -> tuple[dict[Address, str], dict[Address, Value]]:
    formulas: dict[Address, str] = {}
    values: dict[Address, Value] = {}
    strings = shared_strings(package)
    for index, sheet in enumerate(package.sheets):
        for (row, column), cell, _ in read_cells(package, sheet.part, strings):
            if cell.formula:
                formulas[index, row, column] = cell.formula
            if cell.formula or cell.value is not None:
                values[index, row, column] = cell.value
    return formulas, values


def _result_cells(
    package: Package, copy: ScratchCopy, formulas: dict[Address, str]
) -> Iterator[tuple[Address, Address, Element]]:
    """Each formula with each cell that holds its result: an array formula has several."""
    strings = shared_strings(package)
    for index in sorted({address[0] for address in formulas}):
        reader, arrays = CellReader(strings), list[tuple[Address, Area]]()
        for row in copy.edit(package.sheets[index].part).iterfind("{*}sheetData/{*}row"):
            for (number, column), _, element in reader.read_row(row):
                address = (index, number, column)
                arrays = [(owner, area) for owner, area in arrays if area.bottom >= number]
                if address in formulas:
                    yield address, address, element
                    array = find(element, "{*}f[@t='array']")
                    if area := parse_area(array.get("ref", "")):
                        arrays.append((address, area))
                else:
                    for owner, area in arrays:
                        if area.left <= column <= area.right:
                            yield owner, address, element


def _write(cell: Element, value: Value) -> None:
    for old in list(cell.iterchildren("{*}v", "{*}is")):
        remove(old)
    cell.attrib.pop("t", "")
    if value is None:
        return
    if isinstance(value, bool):
        cell.set("t", "b")
        text = str(int(value))
    elif isinstance(value, str):
        cell.set("t", "e" if isinstance(value, ErrorValue) else "str")
        text = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    else:
        text = repr(value).removesuffix(".0").upper()
    stored = append(cell, "v")
    stored.text = text
    cell.insert(len(cell.findall("{*}f")), stored)
