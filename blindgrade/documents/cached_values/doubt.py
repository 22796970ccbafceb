"""Which of LibreOffice's results cannot be passed off as Excel's.

Looking for errors is not enough: IFERROR(XLOOKUP(...), 0) fails into a plausible zero.
"""

import re
from collections.abc import Iterator, Mapping

from openpyxl.utils import FORMULAE

from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW, Area, parse_area
from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value, read_cells, shared_strings
from blindgrade.documents.spreadsheetml.dependencies import Address, CellSet, Input, circular
from blindgrade.documents.spreadsheetml.formulas import functions_in, references_in
from blindgrade.documents.spreadsheetml.package import Package

_LATER_FUNCTIONS = re.compile(
    r"""AGGREGATE|ARABIC|BASE|BIT\w+|CONCAT|DATEDIF|DAYS|DECIMAL|FORMULATEXT|IFNA|IFS|ISFORMULA
    |ISOWEEKNUM|M(AX|IN)IFS|NUMBERVALUE|PDURATION|RRI|SWITCH|TEXTJOIN|UNICHAR|UNICODE|XOR
    |\w+\.(DIST|EQ|AVG|EXC|INC|INTL|INV|LINEAR|MATH|P|PRECISE|S|SNGL|TEST|NORM|T)(\.\w+)?""",
    re.VERBOSE,
)
# These describe the computer or the file, or need more than the cells.
_UNREPEATABLE = re.compile(r"CELL|INFO|GETPIVOTDATA|RTD|CUBE\w+")
_COMPUTED_REFERENCES = {"INDIRECT", "OFFSET"}
# Text that Excel would do arithmetic with, such as "$1,200" or "3/4/2025".
_NUMBER_AS_TEXT = re.compile(r"[-+($€£\s]*\d[\d\s,./:%)-]*([AP]M)?", re.IGNORECASE)
_WHOLE_SHEET = Area(1, 1, LAST_ROW, LAST_COLUMN)


def doubtful_cells(
    package: Package, formulas: Mapping[Address, str], values: Mapping[Address, Value]
) -> set[Address]:
    """Of `formulas`, those that LibreOffice may have got wrong, and all that build on them."""
    resolver = _Resolver(package)
    doubtful = {at for at, formula in formulas.items() if not resolver.is_supported(formula)}
    unnamed = {address for address in formulas if is_error(values[address], "#NAME?")}
    failed = {address for address in formulas if is_error(values[address], "#VALUE!")}
    if not (doubtful or unnamed or failed):
        return set()
    inputs = {at: list(resolver.inputs(formulas[at], at[0])) for at in sorted(formulas)}
    # A #NAME? is the author's only if it can be traced to a name that the workbook lacks.
    sources = CellSet(unnamed)
    doubtful |= {
        address
        for address in unnamed
        if not (resolver.has_unknown_name(formulas[address]) or sources.meets(inputs[address]))
    }
    if failed:
        numerals = CellSet(_numerals(package, values))
        doubtful |= {address for address in failed if numerals.meets(inputs[address])}
    # LibreOffice saves a circular reference as #VALUE!, where Excel has no error.
    doubtful |= circular(failed | unnamed, inputs)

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


def is_error(value: Value, name: str) -> bool:
    return isinstance(value, ErrorValue) and value == name


class _Resolver:
    """Follows a formula's references through defined names and tables."""

    def __init__(self, package: Package) -> None:
        self._sheets = {sheet.name.lower(): index for index, sheet in enumerate(package.sheets)}
        self._names: dict[str, list[str]] = {}
        for name in package.book.iterfind("definedNames/definedName"):
            self._names.setdefault(name.get("name", "").lower(), []).append(name.text or "")
        for sheet in package.sheets:
            for table in map(package.read, package.related(sheet.part, "table")):
                place = "'{}'!{}".format(sheet.name.replace("'", "''"), table.get("ref"))
                self._names[table.get("displayName", "").lower()] = [place]

    def _with_names(self, formula: str) -> list[str]:
        formulas = [formula]
        for each in formulas if self._names else ():
            for reference in references_in(each):
                meanings = self._names.get(reference.text.partition("[")[0].lower(), [])
                formulas += [meaning for meaning in meanings if meaning not in formulas]
        return formulas

    def is_supported(self, formula: str) -> bool:
        for each in self._with_names(formula):
            if "[" in each and any("[" in (found.sheet or "") for found in references_in(each)):
                return False
            for name in functions_in(each):
                is_known = name in FORMULAE or _LATER_FUNCTIONS.fullmatch(name)
                if not is_known or _UNREPEATABLE.fullmatch(name) or _lacks_prefix(name, each):
                    return False
        return True

    def has_unknown_name(self, formula: str) -> bool:
        operands = (found.text.lower() for found in references_in(formula) if not found.area)
        names = (name for text in operands if "[" not in text for name in text.split(":"))
        return any(name not in self._names and not parse_area(name) for name in names)

    def inputs(self, formula: str, sheet: int) -> Iterator[Input]:
        everything = [(index, _WHOLE_SHEET) for index in self._sheets.values()]
        for each in self._with_names(formula):
            if functions_in(each) & _COMPUTED_REFERENCES:
                yield from everything
            for owner, text, area in references_in(each):
                if area and owner and ":" in owner:
                    yield from ((index, area) for index in self._sheets.values())
                elif area:
                    yield (self._sheets.get(owner.lower(), -1) if owner else sheet), area
                elif text.startswith("["):
                    yield sheet, _WHOLE_SHEET


def _lacks_prefix(name: str, formula: str) -> bool:
    """LibreOffice may not know a later function that is stored without `_xlfn.`."""
    return name not in FORMULAE and name != "DATEDIF" and f"_XLFN.{name}(" not in formula.upper()
