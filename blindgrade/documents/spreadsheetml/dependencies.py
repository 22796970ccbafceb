from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping

from .areas import Area

Address = tuple[int, int, int]
"""A sheet's index, a row and a column."""

Input = tuple[int, Area]
"""A sheet's index, and an area of it that a formula reads."""


def circular(suspects: set[Address], inputs: Mapping[Address, list[Input]]) -> set[Address]:
    """The suspects that lie on a circular reference among themselves, or build on one."""
    pending, cells, count = set(suspects), CellSet(suspects), -1
    upwards = True
    while count != len(pending):
        # Turning round settles a long chain in two passes, whichever way it runs.
        count, upwards = len(pending), not upwards
        for address in sorted(pending, reverse=upwards):
            if not cells.meets(inputs[address]):
                pending.remove(address)
                cells.remove(address)
    return pending


class CellSet:
    def __init__(self, addresses: Iterable[Address]) -> None:
        self._rows: dict[tuple[int, int], list[int]] = {}
        for address in sorted(addresses):
            self.add(address)

    def add(self, address: Address) -> None:
        insort(self._rows.setdefault((address[0], address[2]), []), address[1])

    def remove(self, address: Address) -> None:
        rows = self._rows[address[0], address[2]]
        del rows[bisect_left(rows, address[1])]

    def within(self, place: Input) -> Iterator[tuple[int, list[int]]]:
        """From left to right, each column that has cells in the area, and their rows."""
        sheet, area = place
        for (owner, column), rows in sorted(self._rows.items()):
            if owner == sheet and area.left <= column <= area.right:
                start, end = bisect_left(rows, area.top), bisect_left(rows, area.bottom + 1)
                if start < end:
                    yield column, rows[start:end]

    def meets(self, inputs: list[Input]) -> bool:
        return any(
            bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1)
            for sheet, area in inputs
            for (owner, column), rows in self._rows.items()
            if owner == sheet and area.left <= column <= area.right
        )
