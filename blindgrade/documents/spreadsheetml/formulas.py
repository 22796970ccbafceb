"""Just enough of the formula grammar to find and move references."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

from .areas import LAST_COLUMN, LAST_ROW, Area, parse_area

TOKEN = re.compile(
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
# These can read cells that they do not name.
_FAR_REACHING = re.compile(r"\b(INDIRECT|OFFSET|SUMIF|AVERAGEIF|LOOKUP)\(", re.IGNORECASE)
_STORAGE_PREFIX = re.compile(r'("[^"]*")|_xl(?:fn|ws|pm|udf)\.')


class Reference(NamedTuple):
    sheet: str | None
    text: str
    area: Area | None
    """None for a defined name or a table's column."""


def functions_in(formula: str) -> set[str]:
    matches = TOKEN.finditer(as_typed(formula))
    return {match["function"].upper() for match in matches if match["function"]}


def references_in(formula: str) -> Iterator[Reference]:
    for match in TOKEN.finditer(formula):
        if (operand := match["operand"]) and not _CONSTANT.fullmatch(operand):
            yield Reference(_sheet_name(match), operand, parse_area(operand))


def shift_formula(formula: str, rows: int, columns: int, *, sheet: str | None = None) -> str:
    """The formula as if copied down and across. `sheet` is put before references without one."""

    shifted = []
    for text, row, column in _movable_pieces(formula, sheet):
        shifted.append(text)
        if row:
            shifted.append(str((row + rows - 1) % LAST_ROW + 1))
        elif column:
            shifted.append(get_column_letter((column + columns - 1) % LAST_COLUMN + 1))
    return "".join(shifted)


@lru_cache(maxsize=4096)
def _movable_pieces(formula: str, sheet: str | None) -> list[tuple[str, int, int]]:
    """Each stretch of text that stays, with the row or the column after it that moves."""
    pieces, text, end = [], "", 0
    for match in TOKEN.finditer(formula):
        if not match["operand"] or not parse_area(match["operand"]):
            continue
        owner = match["sheet"] or (sheet and "'{}'".format(sheet.replace("'", "''")))
        text += formula[end : match.start()] + (f"{owner}!" if owner else "")
        end = match.start("operand")
        for coordinate in _COORDINATE.finditer(formula, end, match.end()):
            anchored, name = coordinate.groups()
            if not anchored:
                place = (int(name), 0) if name.isdigit() else (0, column_index_from_string(name))
                pieces.append((text + formula[end : coordinate.start()], *place))
                text, end = "", coordinate.end()
    return [*pieces, (text + formula[end:], 0, 0)]


def areas_read_by(formulas: Iterable[str]) -> dict[str, Area] | None:
    """By sheet name in lower case, an area around all that they read. None if it could be any."""
    around: dict[str, Area] = {}
    for formula in formulas:
        if _FAR_REACHING.search(formula):
            return None
        for sheet, _, area in references_in(formula):
            if not (sheet and area) or ":" in sheet:
                return None
            old = around.get(sheet.lower(), area)
            around[sheet.lower()] = Area(*map(min, old[:2], area[:2]), *map(max, old[2:], area[2:]))
    return around


def without_missing_sheets(formula: str, sheets: Container[str]) -> str:
    """References to other sheets than these, which are in lower case, become #REF!."""

    def check(match: re.Match[str]) -> str:
        name = _sheet_name(match)
        is_plain = name and not re.search(r"[\[:]", name)
        return "#REF!" if name and is_plain and name.lower() not in sheets else match[0]

    return TOKEN.sub(check, formula)


def _sheet_name(match: re.Match[str]) -> str | None:
    name = match["sheet"]
    return name[1:-1].replace("''", "'") if name and name.startswith("'") else name


def as_typed(formula: str) -> str:
    """Without the prefixes under which newer functions are stored."""
    if "_xl" not in formula:
        return formula
    return _STORAGE_PREFIX.sub(lambda match: match[1] or "", formula)
