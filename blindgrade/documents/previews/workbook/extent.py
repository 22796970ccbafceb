from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW, Area, Position

from .sheets import COLUMN_REACH, ROW_REACH, Sheet, has_content
from .styles import Styles

LEAST_ROWS, LEAST_COLUMNS = 50, 26
_LARGEST_GRID = 100_000_000


@dataclass(frozen=True)
class Extent:
    """The rows and columns worth showing: all content, and no long stretch of nothing."""

    rows: list[int]
    columns: list[int]

    def rows_in(self, area: Area) -> list[int]:
        return between(self.rows, area.top, area.bottom)

    def columns_in(self, area: Area) -> list[int]:
        return between(self.columns, area.left, area.right)

    def positions(self, area: Area) -> Iterator[Position]:
        return product(self.rows_in(area), self.columns_in(area))


def between(numbers: list[int], first: int, last: int) -> list[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]


def find_extent(sheet: Sheet, styles: Styles, covered: Iterable[Area] = ()) -> Extent:
    """`covered` are the areas under charts and pictures."""
    rows, columns, formatted_rows, formatted_columns = (set[int]() for _ in range(4))
    for row, cells in sheet.cells.rows.items():
        filled = [column for column, cell in cells.items() if has_content(cell)]
        if filled:
            rows.add(row)
            columns.update(filled)
        if len(filled) < len(cells):
            formatted = [column for column, cell in cells.items() if styles.is_visible(cell.style)]
            formatted_rows.update([row] if formatted else [])
            formatted_columns.update(formatted)
    rows.update(sheet.marks.rows)
    columns.update(*sheet.marks.rows.values())
    for area in covered:
        rows.update(range(area.top, area.bottom + 1))
        columns.update(range(area.left, area.right + 1))
    formatted_rows.update(merge.bottom for merge in sheet.merges)
    formatted_columns.update(merge.right for merge in sheet.merges)
    last_row = sheet.cut[0] if sheet.cut else LAST_ROW
    extent = Extent(
        between(_lines(rows, formatted_rows, ROW_REACH, LEAST_ROWS, LAST_ROW), 1, max(1, last_row)),
        _lines(columns, formatted_columns, COLUMN_REACH, LEAST_COLUMNS, LAST_COLUMN),
    )
    if len(extent.rows) * len(extent.columns) > _LARGEST_GRID:
        raise DocumentError(f"A sheet is too large to show: it spans over {_LARGEST_GRID:,} cells.")
    return extent


def _lines(content: set[int], formatted: set[int], reach: int, least: int, most: int) -> list[int]:
    margin = 3
    kept = set(range(1, least + 1))
    decorated = sorted(formatted)
    for line, following in pairwise([0, *sorted(content), most + 2 * reach]):
        if following - line <= reach:
            last = following
        else:
            last = max([line, *between(decorated, line, line + reach)]) + margin
        kept.update(range(max(1, line), min(last, most) + 1))
    return sorted(kept)
