import re
import tempfile
from functools import partial
from pathlib import Path

from blindgrade.documents.formats import identify
from blindgrade.documents.scrubbing.dispatch import scrub
from blindgrade.documents.spreadsheetml.cells import (
    CellReader,
    ErrorValue,
    Value,
    shared_strings,
)
from blindgrade.documents.spreadsheetml.dependencies import Address
from blindgrade.documents.spreadsheetml.package import Element, Package, find, flag, open_package
from blindgrade.documents.spreadsheetml.scratch import ScratchCopy, append, remove

from .calculation import Calculation
from .doubt import doubtful_cells, is_error
from .formula_cells import FormulaCells, read_formula_cells

_NEWER_FUNCTION = re.compile(r"_xlfn\.|com\.microsoft\.", re.IGNORECASE)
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
    stored = read_formula_cells(package)
    # XlsxWriter stores a zero for every result that it is not given, and asks Excel to calculate.
    all_zero = all(stored.values[address] in (None, 0) for address in stored.formulas)
    doubts_zeros = all_zero or flag(find(package.book, "calcPr"), "fullCalcOnLoad")
    stand_ins, misread = (None, 0) if doubts_zeros else (None,), _misread(stored)
    lacking = {
        at: formula
        for at, formula in stored.formulas.items()
        if stored.values[at] in stand_ins or at in misread
    }
    if not lacking:
        return False
    owners = {at: at for at in lacking}
    owners |= {at: owner for at, owner in stored.owners.items() if owner in lacking}

    emptied = partial(_with_values, package, dict.fromkeys(owners), stored)
    calculation = Calculation(package, emptied, target, everything=all_zero)
    values = calculation.results(lacking, owners)
    doubtful = doubtful_cells(package, calculation.names, lacking, owners, values, calculation.ask)
    values |= {at: None for at, owner in owners.items() if owner in doubtful}
    _with_values(package, values, stored).save(target)
    return True


def _misread(stored: FormulaCells) -> set[Address]:
    """Each #NAME?, if an older program has saved the file without knowing one of its functions."""
    unnamed = {at for at in stored.formulas if is_error(stored.values[at], "#NAME?")}
    return unnamed if any(_NEWER_FUNCTION.search(stored.formulas[at]) for at in unnamed) else set()


def _with_values(
    package: Package, values: dict[Address, Value], stored: FormulaCells
) -> ScratchCopy:
    strings, array_rows = shared_strings(package), {address[:2] for address in stored.owners}

    def write_row(index: int, reader: CellReader, row: Element) -> None:
        only_formulas = (index, int(row.get("r") or reader.row + 1)) not in array_rows
        for position, _, element in reader.read_row(row, only_formulas=only_formulas):
            if (address := (index, *position)) in values:
                _write(element, values[address])

    copy = ScratchCopy(package)
    for index in {address[0] for address in values}:
        changes = copy.sheet(package.sheets[index].part)
        changes.rows.append(partial(write_row, index, CellReader(strings)))
    return copy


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
