from collections.abc import Iterator
from typing import Generic, TypeVar

from blindgrade.documents.spreadsheetml.areas import Position

T = TypeVar("T")


class ByRow(Generic[T]):
    """Something for each of a sheet's cells, in half the memory of a dict of positions."""

    def __init__(self) -> None:
        self.rows: dict[int, dict[int, T]] = {}

    def get(self, position: Position) -> T | None:
        row = self.rows.get(position[0])
        return row.get(position[1]) if row else None

    def __setitem__(self, position: Position, value: T) -> None:
        self.rows.setdefault(position[0], {})[position[1]] = value

    def items(self) -> Iterator[tuple[Position, T]]:
        for number, row in self.rows.items():
            for column, value in row.items():
                yield (number, column), value
