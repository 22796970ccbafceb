from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

from blindgrade.documents.spreadsheetml.areas import LAST_COLUMN, LAST_ROW, Area, Position

from .sheets import COLUMN_REACH, ROW_REACH, Sheet, has_content
from .styles import Styles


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
    content = [position for position, cell in sheet.cells.items() if has_content(cell)]
    content += [*sheet.notes, *sheet.marks]
    rows, columns = {row for row, _ in content}, {column for _, column in content}
    for area in covered:
        rows.update(range(area.top, area.bottom + 1))
        columns.update(range(area.left, area.right + 1))
    formatted = [at for at, cell in sheet.cells.items() if styles.is_visible(cell.style)]
    formatted += [(merge.bottom, merge.right) for merge in sheet.merges]
    return Extent(
        _lines(rows, {row for row, _ in formatted}, ROW_REACH, least=50, most=LAST_ROW),
        _lines(columns, {at[1] for at in formatted}, COLUMN_REACH, least=26, most=LAST_COLUMN),
    )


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
