"""Whether each system does better on the public tasks than on the private ones."""

from dataclasses import dataclass

import numpy as np

from blindgrade.stats import Interval, rate_gap
from blindgrade.stats.clusters import Mask
from grading.results.figures.rates import Rates
from grading.results.loading import Results
from grading.results.loading.pairs import Pairs
from grading.studies.parts import parts_in
from tasks.sources.parts.standing import Parts

_ERROR_RATE = 0.05
_MORE = "It wins more on the public tasks than chance explains."


@dataclass(frozen=True)
class PartGap:
    system: str
    public: Rates
    private: Rates
    win: Interval
    win_or_tie: Interval
    """Public less private."""
    stands_out: bool
    """The gap in wins is beyond chance, allowing for the number of systems."""
    tasks_not_drawn: int
    exported_private_tasks: int
    """Left out, since they are no longer public and no longer unseen."""

    @property
    def reading(self) -> str:
        value, low, high = self.win.value, self.win.low, self.win.high
        if value is None or low is None or high is None:
            return "Too few tasks: each part needs at least two that were graded."
        if low <= 0 <= high:
            return "Chance can explain this gap in wins. A real one within the range is possible."
        if not self.stands_out:
            return "Among this many systems, a gap in wins this large can come by chance."
        if value < 0:
            return "It wins more on the private tasks, which is no sign of overfitting."
        if self.tasks_not_drawn:
            return f"{_MORE} Not all were drawn at random, so the public ones may be easier."
        if not self.win.allows_for_graders:
            return f"{_MORE} It rests on too few graders to rule out their own leanings."
        return f"{_MORE} That fits overfitting, but does not prove it."


def has_parts(results: Results) -> bool:
    return results.is_judged and parts_in(results.study) is not None


def part_gaps(results: Results) -> list[PartGap]:
    """For each system, by name. Empty if the study has no parts."""
    if (parts := parts_in(results.study)) is None:
        return []
    pairs, systems = results.against_baseline, results.systems[:-1]
    return [
        _gap(system.name, pairs[pairs.system == place], parts, among=len(systems))
        for place, system in enumerate(systems)
    ]


def _gap(system: str, given: Pairs, parts: Parts, *, among: int) -> PartGap:
    withdrawn = _within(given, parts.exported - parts.public)
    pairs = given[~withdrawn]
    is_public = _within(pairs, parts.public)

    def gap(counted: Mask, error_rate: float = _ERROR_RATE) -> Interval:
        return rate_gap(
            counted.astype(np.float64),
            in_first=is_public,
            tasks=pairs.task_id,
            samples=pairs.sample,
            graders=pairs.grader_id,
            confidence=1 - error_rate,
        )

    strict = gap(pairs.score == 1, _ERROR_RATE / among)  # Bonferroni's correction
    return PartGap(
        system=system,
        public=Rates.of(pairs[is_public]),
        private=Rates.of(pairs[~is_public]),
        win=gap(pairs.score == 1),
        win_or_tie=gap(pairs.score > 0),
        stands_out=(strict.low or 0) > 0 or (strict.high or 0) < 0,
        tasks_not_drawn=len(np.unique(pairs.task_id[~_within(pairs, parts.drawn)])),
        exported_private_tasks=len(np.unique(given.task_id[withdrawn])),
    )


def _within(pairs: Pairs, task_ids: frozenset[int]) -> Mask:
    return np.isin(pairs.task_id, np.fromiter(task_ids, np.intp, len(task_ids)))
