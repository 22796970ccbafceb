"""Which of LibreOffice's results cannot be passed off as Excel's.

Looking for errors is not enough: IFERROR(XLOOKUP(...), 0) fails into a plausible zero.
"""

import re
from collections.abc import Iterator, Mapping

from openpyxl.utils import FORMULAE

from blindgrade.documents.spreadsheetml.areas import Area
from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value, read_cells, shared_strings
from blindgrade.documents.spreadsheetml.dependencies import Address, CellSet, circular
from blindgrade.documents.spreadsheetml.formulas import functions_in, references_in
from blindgrade.documents.spreadsheetml.package import Package

from .computed_references import Ask, reached_areas
from .names import Names
from .translation import UNKNOWN

_LATER_FUNCTIONS = re.compile(
    r"""AGGREGATE|ARABIC|BASE|BIT\w+|CONCAT|DATEDIF|DAYS|DECIMAL|FORMULATEXT|IFNA|IFS|ISFORMULA
    |ISOWEEKNUM|M(AX|IN)IFS|NUMBERVALUE|PDURATION|RRI|SWITCH|TEXTJOIN|UNICHAR|UNICODE|XOR
    |\w+\.(DIST|EQ|AVG|EXC|INC|INTL|INV|LINEAR|MATH|P|PRECISE|S|SNGL|TEST|NORM|T)(\.\w+)?""",
    re.VERBOSE,
)
# These describe the computer or the file, or need more than the cells.
_UNREPEATABLE = re.compile(r"CELL|INFO|GETPIVOTDATA|RTD|CUBE\w+")
# Text that Excel would do arithmetic with, such as "$1,200" or "3/4/2025".
_NUMBER_AS_TEXT = re.compile(r"[-+($€£\s]*\d[\d\s,./:%)-]*([AP]M)?", re.IGNORECASE)


def doubtful_cells(
    package: Package,
    names: Names,
    formulas: Mapping[Address, str],
    owners: Mapping[Address, Address],
    values: Mapping[Address, Value],
    ask: Ask,
) -> set[Address]:
    """Of `formulas`, those that LibreOffice may have got wrong, and all that build on them."""
    doubtful = {
        at
        for at, formula in formulas.items()
        if values[at] == UNKNOWN or not all(map(_is_supported, names.expanded(formula)))
    }
    unnamed = {address for address in formulas if is_error(values[address], "#NAME?")}
    failed = {address for address in formulas if is_error(values[address], "#VALUE!")}
    if not (doubtful or unnamed or failed):
        return set()
    inputs = {at: list(names.inputs(formulas[at], at[0])) for at in sorted(formulas)}
    for at, areas in reached_areas(names, formulas, ask).items():
        inputs[at] += areas
    # A #NAME? is the author's only if it can be traced to a name that the workbook lacks.
    sources = CellSet(unnamed)
    doubtful |= {
        address
        for address in unnamed
        if not (names.has_unknown(formulas[address]) or sources.meets(inputs[address]))
    }
    if failed:
        numerals = CellSet(_numerals(package, values))
        doubtful |= {address for address in failed if numerals.meets(inputs[address])}
    # LibreOffice saves a circular reference as #VALUE!, where Excel has no error.
    doubtful |= circular(failed | unnamed, inputs)

    # The further cells of an array formula stand or fall with it.
    inputs |= {at: [(own[0], Area(*own[1:], *own[1:]))] for at, own in owners.items() if at != own}
    spoiled, count, order = CellSet(doubtful), 0, list(inputs)
    while count < len(doubtful):
        count = len(doubtful)
        for address in order:
            if address not in doubtful and spoiled.meets(inputs[address]):
                doubtful.add(address)
                spoiled.add(address)
        order.reverse()
    return doubtful


def _numerals(package: Package, calculated: Mapping[Address, Value]) -> Iterator[Address]:
    strings = shared_strings(package)
    for index, sheet in enumerate(package.sheets):
        for position, cell, _ in read_cells(package, sheet.part, strings):
            text = calculated.get((index, *position), cell.value)
            if isinstance(text, str) and _NUMBER_AS_TEXT.fullmatch(text):
                yield (index, *position)


def is_error(value: Value, *errors: str) -> bool:
    return isinstance(value, ErrorValue) and value in errors


def _is_supported(formula: str) -> bool:
    if "[" in formula and any("[" in (found.sheet or "") for found in references_in(formula)):
        return False
    return all(
        (name in FORMULAE or _LATER_FUNCTIONS.fullmatch(name))
        and not (_UNREPEATABLE.fullmatch(name) or _lacks_prefix(name, formula))
        for name in functions_in(formula)
    )


def _lacks_prefix(name: str, formula: str) -> bool:
    """LibreOffice may not know a later function that is stored without `_xlfn.`."""
    return name not in FORMULAE and name != "DATEDIF" and f"_XLFN.{name}(" not in formula.upper()
