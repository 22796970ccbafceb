"""Orders in which to show any number of deliverables, so that no system is favoured by its place.

They come from Williams squares. In the rows of one, each system stands in each place once. With
its mirror image, each stands just before each other equally often.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import gcd

Order = tuple[int, ...]
"""Indexes into a comparison's sides, in the order shown."""


class OrderDealer:
    """Deals for one group of systems after another, and evens out what each leaves over."""

    def __init__(self, *, graders: int, draw: random.Random) -> None:
        self._graders, self._draw = graders, draw
        self._shown: Counter[tuple[object, ...]] = Counter()

    def deal(self, systems: Sequence[int | None], comparisons: int) -> list[list[Order]]:
        """For each comparison of these systems, in the order served, an order for each seat."""
        dealt: list[list[Order]] = []
        while len(dealt) < comparisons:
            block = self._block(len(systems), min(2 * len(systems), comparisons - len(dealt)))
            side_of = self._cast(systems, block)
            # Shuffled, so that the counts stay level but the next order cannot be foreseen.
            self._draw.shuffle(block)
            dealt += [[tuple(side_of[part] for part in row) for row in rows] for rows in block]
        return dealt

    def _block(self, size: int, comparisons: int) -> list[list[Order]]:
        """Each comparison takes up the square where the last left off, so all seats are level.
        It skips a row rather than start where another did, so first seats are level too."""
        first_row = [(place + 1) // 2 if place % 2 else -place // 2 for place in range(size)]
        lap = size // gcd(size, self._graders)
        block = []
        for index in range(comparisons):
            mirrored, nth = divmod(index, size)
            start = nth * self._graders + nth // lap
            parts = first_row[::-1] if mirrored else first_row
            rows = range(start, start + self._graders)
            block.append([tuple((part + row) % size for part in parts) for row in rows])
        return block

    def _cast(self, systems: Sequence[int | None], block: list[list[Order]]) -> list[int]:
        """Who plays each part: at random, but for swaps that put a system where it was rare."""
        size = len(systems)
        stands: list[Counter[tuple[str, int]]] = [Counter() for _ in systems]
        for rows in block:
            for kind, row in [("first", rows[0]), *(("any", row) for row in rows)]:
                for place, part in enumerate(row):
                    stands[part][kind, place] += 1
        cost = [
            [
                sum(times * self._shown[system, size, *where] for where, times in part.items())
                for system in systems
            ]
            for part in stands
        ]
        side_of = self._draw.sample(range(size), size)
        improved = True
        while improved:
            improved = False
            for one, other in combinations(range(size), 2):
                mine, theirs = side_of[one], side_of[other]
                if cost[one][theirs] + cost[other][mine] < cost[one][mine] + cost[other][theirs]:
                    side_of[one], side_of[other], improved = theirs, mine, True
        for own, side in zip(stands, side_of, strict=True):
            for where, times in own.items():
                self._shown[systems[side], size, *where] += times
        return side_of
