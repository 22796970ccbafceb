"""Just enough of the formula grammar to find and move references."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from .areas import LAST_COLUMN, LAST_ROW, Area, parse_area

_TOKEN = re.compile(
    r"""
    "(?:[^"]|"")*" | \#[A-Z/0]+[!?]? | \d+\.?\d*E[+-]?\d+
    | (?P<function>[^\W\d][\w.]*)\(
    | (?:(?P<sheet>'(?:[^']|'')+'|(?:\[\d+\])?[\w.]+(?::[\w.]+)?(?=!)|\[\d+\])!)?
      (?P<operand>[\w.$\\]*\[(?:[^\[\]]|\[[^\]]*\])*\]|[\w.$\\]+(?::[\w$]+(?![\w$(!]))?)
    """,
    re.VERBOSE,
)
_COORDINATE = re.compile(r"(\$?)([A-Za-z]+|\d+)")
_CONSTANT = re.compile(r"[\d.]+|TRUE|FALSE", re.IGNORECASE)
_STORAGE_PREFIX = re.compile(r'("[^"]*")|_xl(?:fn|ws|pm|udf)\.')


class Reference(NamedTuple):
    sheet: str | None
    text: str
    area: Area | None
    """None for a defined name or a table's column."""


def functions_in(formula: str) -> set[str]:
    matches = _TOKEN.finditer(as_typed(formula))
    return {match["function"].upper() for match in matches if match["function"]}


def references_in(formula: str) -> Iterator[Reference]:
    for match in _TOKEN.finditer(formula):
        if (operand := match["operand"]) and not _CONSTANT.fullmatch(operand):
            yield Reference(_sheet_name(match), operand, parse_area(operand))


def shift_formula(formula: str, rows: int, columns: int, *, sheet: str | None = None) -> str:
    """The formula as if copied down and across. `sheet` is put before references without one."""

    def shift_coordinate(match: re.Match[str]) -> str:
        anchored, text = match.groups()
        if anchored:
            return match[0]
        if text.isdigit():
            return str((int(text) + rows - 1) % LAST_ROW + 1)
        return get_column_letter((column_index_from_string(text) + columns - 1) % LAST_COLUMN + 1)

    def shift_token(match: re.Match[str]) -> str:
        if not match["operand"] or not parse_area(match["operand"]):
            return match[0]
        owner = match["sheet"] or (sheet and "'{}'".format(sheet.replace("'", "''")))
        return (f"{owner}!" if owner else "") + _COORDINATE.sub(shift_coordinate, match["operand"])

    return _TOKEN.sub(shift_token, formula)


def without_missing_sheets(formula: str, sheets: Container[str]) -> str:
    """References to other sheets than these, which are in lower case, become #REF!."""

    def check(match: re.Match[str]) -> str:
        name = _sheet_name(match)
        is_plain = name and not re.search(r"[\[:]", name)
        return "#REF!" if name and is_plain and name.lower() not in sheets else match[0]

    return _TOKEN.sub(check, formula)


def _sheet_name(match: re.Match[str]) -> str | None:
    name = match["sheet"]
    return name[1:-1].replace("''", "'") if name and name.startswith("'") else name


def as_typed(formula: str) -> str:
    """Without the prefixes under which newer functions are stored."""
    return _STORAGE_PREFIX.sub(lambda match: match[1] or "", formula)
