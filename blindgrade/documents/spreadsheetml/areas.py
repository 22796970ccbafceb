import re
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

Position = tuple[int, int]
"""A row and a column, counted from 1."""

_AREA = re.compile(r"([A-Z]{1,3})?(\d{1,7})?(?::([A-Z]{1,3})?(\d{1,7})?)?")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


def parse_area(reference: str) -> Area | None:
    """Read `B2`, `$B$2:C9`, `B:C` or `2:9`. Anything else, such as a name, gives None."""
    match = _AREA.fullmatch(reference.replace("$", "").upper())
    if not match:
        return None
    left, top, right, bottom = match.groups()
    if ":" not in reference and left and top:
        right, bottom = left, top
    if bool(left) != bool(right) or bool(top) != bool(bottom) or not (left or top):
        return None
    rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
    columns = sorted(map(column_index_from_string, (left or "A", right or "XFD")))
    if rows[0] < 1 or rows[1] > LAST_ROW or columns[1] > LAST_COLUMN:
        return None
    return Area(rows[0], columns[0], rows[1], columns[1])


def parse_areas(references: str) -> list[Area]:
    return [area for area in map(parse_area, references.split()) if area]


def cell_name(position: Position) -> str:
    return f"{get_column_letter(position[1])}{position[0]}"
