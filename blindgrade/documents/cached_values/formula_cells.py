"""The cells of a workbook that hold the results of formulas."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from blindgrade.documents.spreadsheetml.areas import Area, parse_area
from blindgrade.documents.spreadsheetml.cells import (
    CellReader,
    RowStream,
    Value,
    shared_strings,
)
from blindgrade.documents.spreadsheetml.dependencies import Address
from blindgrade.documents.spreadsheetml.package import Element, Package

# The zero bytes are those of UTF-16.
_FORMULA_TAG = re.compile(rb"[<:]\0?f\0?[\s/>]")


@dataclass
class FormulaCells:
    formulas: dict[Address, str] = field(default_factory=dict)
    values: dict[Address, Value] = field(default_factory=dict)
    owners: dict[Address, Address] = field(default_factory=dict)
    """For each further cell that an array formula fills, the formula's own."""


def read_formula_cells(package: Package) -> FormulaCells:
    found = FormulaCells()
    parts = [(at, sheet.part) for at, sheet in enumerate(package.sheets)]
    parts = [(at, part) for at, part in parts if may_hold(package, part, _FORMULA_TAG)]
    strings = shared_strings(package) if parts else []
    for index, part in parts:
        reader, arrays = CellReader(strings), list[tuple[Address, Area]]()
        for row in RowStream(package, part):
            only_formulas = not (arrays or any(map(_is_array, row.iter("{*}f"))))
            for (number, column), cell, element in reader.read_row(
                row, only_formulas=only_formulas
            ):
                address = (index, number, column)
                if cell.formula:
                    found.formulas[address], found.values[address] = cell.formula, cell.value
                    if not only_formulas:
                        arrays += [(address, area) for area in _filled_areas(element)]
                    continue
                for owner, area in arrays:
                    if area.left <= column <= area.right and number <= area.bottom:
                        found.owners[address], found.values[address] = owner, cell.value
            arrays = [(owner, area) for owner, area in arrays if area.bottom > reader.row]
    return found


def _is_array(formula: Element) -> bool:
    return formula.get("t") == "array"


def _filled_areas(cell: Element) -> Iterator[Area]:
    for formula in filter(_is_array, cell.iterchildren("{*}f")):
        if area := parse_area(formula.get("ref", "")):
            yield area


def may_hold(package: Package, part: str, pattern: re.Pattern[bytes]) -> bool:
    """Far quicker than parsing, and the largest sheets are mostly plain data."""
    with package.archive.open(part) as stream:
        carried = b""
        while chunk := stream.read(1 << 20):
            if pattern.search(carried + chunk):
                return True
            carried = chunk[-8:]
    return False
