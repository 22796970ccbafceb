"""Makes LibreOffice treat TRUE and FALSE as Excel does, which is seldom as 1 and 0."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from blindgrade.documents.spreadsheetml.areas import Area, cell_name
from blindgrade.documents.spreadsheetml.dependencies import Address, Input
from blindgrade.documents.spreadsheetml.syntax import Node, unquoted

from .cell_types import IMPLIED_FALSE, CellTypes, outcomes

# Which arguments are read as text.
_TEXT_ARGUMENTS = {
    **dict.fromkeys(("joining", "CONCATENATE", "CONCAT", "EXACT"), slice(None)),
    **dict.fromkeys(("LEN", "LEFT", "RIGHT", "MID", "TRIM", "REPT", "REPLACE"), slice(1)),
    **dict.fromkeys(("UPPER", "LOWER", "PROPER", "TEXT", "VALUE", "ISNUMBER"), slice(1)),
    **dict.fromkeys(("FIND", "SEARCH"), slice(2)),
    "SUBSTITUTE": slice(3),
    "TEXTJOIN": slice(2, None),
}
# These pass over the logical values in a range. The first kind takes any number of ranges.
_TOTALS = re.compile(
    r"SUM|SUMSQ|AVERAGE|COUNT|MIN|MAX|MEDIAN|PRODUCT|SUBTOTAL|NPV|(STDEV|VAR)\.?[PS]?"
)
_STATISTICS = re.compile(
    r"LARGE|SMALL|IRR|CORREL|SLOPE|INTERCEPT|RSQ|FREQUENCY|(RANK|MODE|PERCENTILE|QUARTILE)(\.\w+)?"
)
# Where the first pair of a range and its criterion starts, and which argument is added up.
_CONDITIONAL = {"COUNTIF": (0, None), "COUNTIFS": (0, None), "SUMIF": (0, 2), "AVERAGEIF": (0, 2)}
_CONDITIONAL |= dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MINIFS", "MAXIFS"), (1, 0))
_MOST_PIECES = 30


class NoEquivalent(Exception):
    """LibreOffice cannot be brought to give Excel's result."""


@dataclass
class Logicals:
    types: CellTypes
    at: Address

    def as_in_excel(self, node: Node, texts: list[str]) -> str:
        """The node with `texts` as its arguments, changed where one is TRUE or FALSE."""
        kind, arguments, texts = node.kind, node.arguments, list(texts)
        if kind == "comparison":
            return self._compared(node, texts)
        if kind in _TEXT_ARGUMENTS:
            for index in range(len(texts))[_TEXT_ARGUMENTS[kind]]:
                if self._is_logical(arguments[index]):
                    texts[index] = self._as_words(kind, arguments[index], texts[index])
        elif kind == "ISLOGICAL" and texts and self._is_logical(arguments[0]):
            return f"ISNUMBER({texts[0]})"
        elif kind == "SUMPRODUCT":
            for index, argument in enumerate(arguments):
                if self._counts(argument, adds=True) and self._is_logical(argument):
                    texts[index] = f"0*ISNUMBER({texts[index]})"
        elif _TOTALS.fullmatch(kind):
            texts = [self._numbers_of(kind, *pair) for pair in zip(arguments, texts, strict=True)]
        elif self._is_misread(node):
            raise NoEquivalent
        return node.with_arguments(texts)

    def _is_logical(self, node: Node) -> bool:
        """Whether what LibreOffice takes for a number in it is always TRUE or FALSE."""
        if not self.types.may_be_logical(node, self.at):
            return False
        if self.types.may_be_number(node, self.at) or not self.types.is_known(node, self.at):
            raise NoEquivalent
        return True

    def _as_words(self, kind: str, node: Node, text: str) -> str:
        if kind in ("CONCAT", "TEXTJOIN") and self._has_range(node):
            # Outside an array formula, IF would take one cell of the range.
            raise NoEquivalent
        return f'IF(ISNUMBER({text}),IF({text},"TRUE","FALSE"),{text})'

    def _compared(self, node: Node, texts: list[str]) -> str:
        plain, (left, right) = node.with_arguments(texts), node.arguments
        for one, other, holds in ((left, right, ">"), (right, left, "<")):
            if self.types.may_be_logical(one, self.at) and self.types.may_be_number(other, self.at):
                if self._is_logical(other) or not self._is_logical(one):
                    raise NoEquivalent
                # Any logical value is greater than any number.
                result = str(holds in node.gaps[1]).upper()
                return f"IF(ISNUMBER({texts[0]})*ISNUMBER({texts[1]}),{result},{plain})"
        return plain

    def _has_range(self, node: Node) -> bool:
        if place := self.types.names.place(node, self.at):
            return place[1][:2] != place[1][2:]
        is_elementwise = node.kind.islower() or node.kind.startswith(("IF", "IS", "NOT", "EXACT"))
        return node.kind == "array" or (
            is_elementwise and any(map(self._has_range, node.arguments))
        )

    def _counts(self, node: Node, *, adds: bool) -> bool:
        """Whether logical values in it would change a total. FALSE adds nothing to a sum."""
        for outcome in outcomes(node):
            if place := self.types.place(outcome, self.at):
                if (self.types.truths if adds else self.types.logicals).meets([place]):
                    return True
            # In an array, LibreOffice too passes over what an IF leaves out.
            elif outcome is not IMPLIED_FALSE and self.types.may_be_logical(outcome, self.at):
                is_false = outcome.text.upper() in ("FALSE", "FALSE()")
                if not (adds and is_false):
                    return True
        return False

    def _numbers_of(self, kind: str, node: Node, text: str) -> str:
        if not self._counts(node, adds=kind == "SUM"):
            return text
        if place := self.types.names.place(node.bare, self.at):
            prefix = self.types.names.prefix(place[0])
            pieces = [
                f"{prefix}{cell_name(area[:2])}:{cell_name(area[2:])}"
                for area in self._between_logicals(place)
                if self.types.numbers.meets([(place[0], area)])
            ]
            if len(pieces) > _MOST_PIECES:
                raise NoEquivalent
            # The sheet's last row stands for an empty range.
            return ",".join(pieces) or f"{prefix}A1048576"
        if self._has_range(node) or node.bare.kind == "INDEX":
            raise NoEquivalent
        # A lone TRUE that is no cell's does count as 1.
        return text

    def _between_logicals(self, place: Input) -> Iterator[Area]:
        area, left = place[1], place[1].left
        for column, rows in self.types.logicals.within(place):
            if left < column:
                yield area._replace(left=left, right=column - 1)
            for above, below in pairwise([area.top - 1, *rows, area.bottom + 1]):
                if above + 1 < below:
                    yield Area(above + 1, column, below - 1, column)
            left = column + 1
        if left <= area.right:
            yield area._replace(left=left)

    def _is_misread(self, node: Node) -> bool:
        kind, arguments = node.kind, node.arguments
        if kind == "TYPE" or _STATISTICS.fullmatch(kind):
            return any(self._counts(argument, adds=False) for argument in arguments)
        if kind in ("MATCH", "LOOKUP") and arguments[1:]:
            return self._clash(arguments[0], arguments[1])
        if kind == "SWITCH":
            return any(self._clash(arguments[0], case) for case in arguments[1:-1:2])
        if kind in ("VLOOKUP", "HLOOKUP") and arguments[2:]:
            keys = node._replace(arguments=(*arguments[:2], Node("number", ("1",))))
            return self._clash(arguments[0], keys)
        if kind in _CONDITIONAL:
            first, added = _CONDITIONAL[kind]
            pairs = zip(arguments[first::2], arguments[first + 1 :: 2], strict=False)
            totals = () if added is None else arguments[added : added + 1]
            return any(self._misses(cells, criterion) for cells, criterion in pairs) or any(
                self._counts(cells, adds=kind.startswith("SUM")) for cells in totals
            )
        return False

    def _misses(self, cells: Node, criterion: Node) -> bool:
        # In Excel alone, the criterion 5 also finds the text "5".
        is_number = self.types.may_be_number(criterion, self.at)
        if is_number and self.types.holds_numerals(cells, self.at):
            return True
        return self._clash(_sought(criterion), cells)

    def _clash(self, one: Node, other: Node) -> bool:
        return any(
            self.types.may_be_logical(a, self.at) and self.types.may_be_number(b, self.at)
            for a, b in ((one, other), (other, one))
        )


def _sought(criterion: Node) -> Node:
    """What a criterion such as ">0" or "<>"&A1 compares cells with."""
    if criterion.kind == "joining" and unquoted(criterion.arguments[0]) in (
        "<",
        ">",
        "=",
        "<>",
        "<=",
        ">=",
    ):
        return criterion.arguments[1]
    text = (unquoted(criterion) or "").lstrip("<>=")
    if text.upper() in ("TRUE", "FALSE"):
        return Node("logical", (text,))
    return Node("number", (text,)) if re.fullmatch(r"-?[\d.]+%?", text) else criterion
