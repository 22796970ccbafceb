"""Whether part of a formula gives a number, or TRUE or FALSE. LibreOffice has one type for both."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value, read_cells, shared_strings
from blindgrade.documents.spreadsheetml.dependencies import Address, CellSet, Input
from blindgrade.documents.spreadsheetml.package import Package, find, flag
from blindgrade.documents.spreadsheetml.syntax import Node, parse_formula

from .formula_cells import may_hold
from .names import Names

LOGICAL_FUNCTIONS = r"TRUE|FALSE|AND|OR|XOR|NOT|EXACT|IS(?!OWEEKNUM|PMT|O\.)[A-Z]+"
IMPLIED_FALSE = Node("logical", ("",))
"""What IF gives when it has no third argument."""

_LOGICAL = re.compile(f"logical|comparison|{LOGICAL_FUNCTIONS}")
_TEXT = re.compile(
    "text|joining|error|NA|T|TEXT|TEXTJOIN|CONCAT|CONCATENATE|LEFT|RIGHT|MID|TRIM|UPPER|LOWER"
    "|PROPER|SUBSTITUTE|REPLACE|REPT|CHAR|UNICHAR|CLEAN|DOLLAR|FIXED|ADDRESS"
)
_OPAQUE = {"reference", "span", "OFFSET", "INDIRECT", "HYPERLINK"}
# The arguments that a function may hand on as its result.
_HANDED_ON = {
    **dict.fromkeys(("brackets", "IFERROR", "IFNA"), slice(None)),
    **dict.fromkeys(("INDEX", "TRANSPOSE"), slice(1)),
    **dict.fromkeys(("IF", "CHOOSE"), slice(1, None)),
    **dict.fromkeys(("VLOOKUP", "HLOOKUP"), slice(1, 2)),
    "LOOKUP": slice(-1, None),
    "IFS": slice(1, None, 2),
}
_LOGICAL_CELL = re.compile(rb"""t\0?=\0?["']\0?b""")


def outcomes(node: Node) -> Iterator[Node]:
    """The innermost parts whose value may become the node's."""
    arguments = node.arguments
    if node.kind == "SWITCH":
        handed_on = arguments[2::2] + (() if len(arguments) % 2 else arguments[-1:])
    elif node.kind in _HANDED_ON and not _picks_a_line(node):
        handed_on = arguments[_HANDED_ON[node.kind]]
    else:
        yield node
        return
    for argument in handed_on:
        yield from outcomes(argument)
    if node.kind == "IF" and len(arguments) == 2:
        yield IMPLIED_FALSE


def _picks_a_line(node: Node) -> bool:
    is_lookup = node.kind in ("VLOOKUP", "HLOOKUP") and len(node.arguments) > 2
    return is_lookup and node.arguments[2].text.isdecimal()


class CellTypes:
    """The types of a workbook's cells, given the results calculated so far."""

    _numbers: CellSet | None
    _numerals: CellSet | None

    def __init__(self, package: Package, names: Names) -> None:
        self._package, self.names = package, names
        self.counts_from_1900 = not flag(find(package.book, "workbookPr"), "date1904")
        has_any = any(may_hold(package, sheet.part, _LOGICAL_CELL) for sheet in package.sheets)
        self._stored_logicals = self._stored if has_any else {}
        self.learn({})

    def learn(self, results: Mapping[Address, Value]) -> None:
        self._results, self._numbers, self._numerals = results, None, None
        values = {**self._stored_logicals, **results}
        self.truths = CellSet(at for at, value in values.items() if value is True)
        logicals = [at for at, value in values.items() if isinstance(value, bool)]
        self.logicals, self.has_logicals = CellSet(logicals), bool(logicals)

    @cached_property
    def _stored(self) -> dict[Address, Value]:
        strings = shared_strings(self._package)
        return {
            (index, *position): cell.value
            for index, sheet in enumerate(self._package.sheets)
            for position, cell, _ in read_cells(self._package, sheet.part, strings)
            if isinstance(cell.value, float | bool | ErrorValue) or _is_numeral(cell.value)
        }

    @property
    def numbers(self) -> CellSet:
        """With the errors, which a sum passes on."""
        if self._numbers is None:
            values = {**self._stored, **self._results}.items()
            self._numbers = CellSet(at for at, v in values if isinstance(v, float | ErrorValue))
        return self._numbers

    def holds_numerals(self, node: Node, at: Address) -> bool:
        """Whether a range has numbers stored as text."""
        if self._numerals is None:
            values = {**self._stored, **self._results}.items()
            self._numerals = CellSet(cell for cell, value in values if _is_numeral(value))
        return bool((place := self.place(node, at)) and self._numerals.meets([place]))

    def place(self, node: Node, at: Address) -> Input | None:
        if _picks_a_line(node):
            return self.line(node, at, int(node.arguments[2].text))
        return self.names.place(node, at)

    def line(self, lookup: Node, at: Address, number: int) -> Input | None:
        """A column of VLOOKUP's table, or a row of HLOOKUP's."""
        if not (place := self.names.place(lookup.arguments[1].bare, at)):
            return None
        sheet, area = place
        row, column = area.top + number - 1, area.left + number - 1
        if lookup.kind == "VLOOKUP":
            return sheet, area._replace(left=column, right=column)
        return sheet, area._replace(top=row, bottom=row)

    def may_be_logical(self, node: Node, at: Address) -> bool:
        return any(self._is_among(each, at, "logical") for each in outcomes(node))

    def may_be_number(self, node: Node, at: Address) -> bool:
        return any(self._is_among(each, at, "number") for each in outcomes(node))

    def is_known(self, node: Node, at: Address) -> bool:
        return all(_type_of(each) != "cells" or self.place(each, at) for each in outcomes(node))

    def _is_among(self, outcome: Node, at: Address, wanted: str) -> bool:
        if outcome.kind == "array":
            items = re.sub(r'"[^"]*"', "", outcome.text)
            return bool(re.search(r"\d" if wanted == "number" else "(?i)TRUE|FALSE", items))
        if (found := _type_of(outcome)) != "cells":
            return found == wanted
        if (wanted == "logical" and not self.has_logicals) or not (
            place := self.place(outcome, at)
        ):
            return False
        return (self.numbers if wanted == "number" else self.logicals).meets([place])

    def retyped(
        self, results: Mapping[Address, Value], formulas: Mapping[Address, str]
    ) -> dict[Address, Value]:
        """Learn the results, mended: LibreOffice saves 1 or TRUE according to the cell's format."""
        values, changed = dict(results), True
        trees = [(at, parse_formula(formulas[at])) for at in values if values[at] in (0, 1)]
        self.learn(values)
        while changed:
            changed = False
            for at, tree in trees:
                if tree and (value := self._retyped(tree, at, values[at])) is not values[at]:
                    values[at], changed = value, True
                    (self.logicals.add if isinstance(value, bool) else self.logicals.remove)(at)
            trees.reverse()
        self.learn(values)
        return values

    def _retyped(self, tree: Node, at: Address, value: Value) -> Value:
        types = set()
        for outcome in outcomes(tree):
            place = self.names.place(outcome, at)
            is_flag = place and place[1][:2] == place[1][2:] and self.logicals.meets([place])
            # A 5 written in the formula is not where a result of 0 or 1 came from.
            if outcome.kind != "number" or float(outcome.text) == value:
                types.add("logical" if is_flag else _type_of(outcome))
        if isinstance(value, float | bool) and types - {"text"} == {"logical"}:
            return bool(value)
        if isinstance(value, bool) and types - {"text"} == {"number"}:
            return float(value)
        return value


def _is_numeral(value: Value) -> bool:
    return isinstance(value, str) and value.removeprefix("-").replace(".", "", 1).isdecimal()


def _type_of(outcome: Node) -> str:
    if outcome.kind in _OPAQUE or outcome.kind == "array" or _picks_a_line(outcome):
        return "cells"
    if _LOGICAL.fullmatch(outcome.kind):
        return "logical"
    return "text" if _TEXT.fullmatch(outcome.kind) else "number"
