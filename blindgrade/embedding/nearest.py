from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NEAREST = 3
"""How many tasks a chat is mapped to."""
_EQUAL = 1e-6


def highest(scores: NDArray[np.floating], count: int, *, turns: Sequence[int]) -> list[list[int]]:
    """The columns of each row's highest scores, best first.

    O*NET gives some statements to dozens of occupations. So that the first of those does not get
    every chat, equal columns take turns, by a number for each row such as its line in the log.
    """
    found = []
    for row, turn in zip(scores.copy(), turns, strict=True):
        best = []
        for _ in range(min(count, len(row))):
            equals = np.flatnonzero(row >= row.max() - _EQUAL)
            best.append(int(equals[turn % len(equals)]))
            row[best[-1]] = -np.inf
        found.append(best)
    return found
