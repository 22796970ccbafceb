"""Every system against every other, at a glance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from blindgrade import stats
from blindgrade.stats.clusters import Clusters
from blindgrade.stats.means import task_weights
from grading.results.loading import Results


@dataclass(frozen=True)
class Square:
    value: float
    tasks: int
    lean: str
    """"ahead" or "behind" where the square is to be marked, and otherwise empty."""


@dataclass(frozen=True)
class Matrix:
    systems: Sequence[str]
    squares: dict[tuple[str, str], Square]

    @property
    def rows(self) -> list[tuple[str, list[Square | None]]]:
        return [
            (one, [self.squares.get((one, other)) for other in self.systems])
            for one in self.systems
        ]


def matrix_of_differences(systems: Sequence[str], found: Iterable[stats.Difference]) -> Matrix:
    """The row's score against the baseline less the column's, marked where Holm's test passes."""
    squares = {
        (str(side.system), str(side.other)): Square(
            side.difference, side.tasks, _lean(side.difference) if side.significant else ""
        )
        for one in found
        for side in (one, one.reversed())
        if side.difference is not None
    }
    return Matrix(systems, squares)


def matrix_of_meetings(results: Results) -> Matrix:
    """The row's mean score against the column, a tie counting half. The strongest comes first."""
    pairs, names = results.counted, [system.name for system in results.systems]
    by_pair = Clusters(pairs.system * len(names) + pairs.opponent)
    by_task = by_pair.split_by(Clusters(pairs.task_id))
    weights = task_weights(by_task, pairs.sample)
    sums = zip(by_pair.sums(weights * pairs.score), by_pair.sums(weights), strict=True)
    squares, lead = {}, dict.fromkeys(names, 0.0)
    for key, (won, tasks) in zip(by_pair.labels, sums, strict=True):
        one, other = (names[place] for place in divmod(int(str(key)), len(names)))
        score = float(won / tasks)
        for row, column, value in ((one, other, score), (other, one, 1 - score)):
            squares[row, column] = Square(value, round(tasks), "")
            lead[row] += value - 0.5
    return Matrix(sorted(names, key=lambda name: -round(lead[name], 9)), squares)


def _lean(gap: float) -> str:
    return "ahead" if gap > 0 else "behind"
