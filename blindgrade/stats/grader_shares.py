"""One share for every grader at once, each with the interval that `share` would give it."""

from dataclasses import dataclass

import numpy as np

from blindgrade.stats.clusters import Clusters, Floats, Integers, Mask, totals
from blindgrade.stats.intervals import NO_GRADES, NO_VARIANCE, ONE_TASK, Interval, korn_graubard

FEWEST_TASKS = 10


@dataclass(frozen=True)
class Typical:
    """The median grader's share, and its standard error."""

    rate: float
    error: float


@dataclass(frozen=True)
class GraderShares:
    rates: Floats
    rows: Floats
    tasks: Floats
    trials: Floats
    freedom: Floats

    @classmethod
    def of(
        cls, scores: Floats, weights: Floats | None, by_grader: Clusters, cells: Clusters
    ) -> "GraderShares":
        """A cell is one grader's rows on one task. Rows whose score is NaN are left out."""
        known = ~np.isnan(scores)
        weights = known * (1.0 if weights is None else weights)
        sizes, sums = cells.sums(weights), cells.sums(weights * np.nan_to_num(scores))
        used = sizes > 0
        grader, sizes, sums = cells.parents(by_grader)[used], sizes[used], sums[used]

        def per_grader(values: Floats) -> Floats:
            return totals(grader, values, by_grader.count)

        rows = per_grader(sizes)
        with np.errstate(divide="ignore", invalid="ignore"):  # under two tasks nothing is read
            rates, parts = per_grader(sums) / rows, sizes / rows[grader]
            residuals = (sums - rates[grader] * sizes) / rows[grader]
            variance = per_grader(residuals**2 / (1 - parts))
            effective = 1 / per_grader(parts**2)
            trials = np.where(variance > NO_VARIANCE, rates * (1 - rates) / variance, effective)
        trials = np.minimum(np.maximum(trials, effective), rows)
        tasks = per_grader(np.ones(len(sizes)))
        return cls(rates, rows, tasks, trials, np.maximum(effective - 1, 1))

    @property
    def testable(self) -> Mask:
        return self.tasks >= FEWEST_TASKS

    def intervals(
        self, graders: Integers, confidence: float, why_none: str = NO_GRADES
    ) -> list[Interval]:
        rates = self.rates[graders]
        bounds = korn_graubard(rates, self.trials[graders], self.freedom[graders], confidence)
        columns = (rates, *bounds, self.tasks[graders], self.rows[graders])
        found, unknown = [], Interval(None, reason=why_none)
        for rate, low, high, tasks, rows in zip(*(one.tolist() for one in columns), strict=True):
            if tasks > 1:
                found.append(Interval(rate, low, high, int(tasks), round(rows)))
            elif tasks:
                found.append(Interval(rate, None, None, 1, round(rows), ONE_TASK))
            else:
                found.append(unknown)
        return found

    def typical(self) -> Typical | None:
        """It takes three graders to say which of them is the odd one."""
        rates, trials = self.rates[self.testable], self.trials[self.testable]
        if len(rates) < 3:
            return None
        rate = float(np.median(rates))
        # A median is noisier than a mean, by π/2 in variance.
        variance = np.pi / 2 * rate * (1 - rate) / np.median(trials) / len(rates)
        return Typical(rate, float(np.sqrt(variance)))

    def beyond(self, centre: float, margin: float, confidence: float) -> Integers:
        """1 where the whole interval is above centre + margin, −1 where below centre − margin."""
        tested, side = self.testable, np.zeros(len(self.rates), np.intp)
        columns = self.rates[tested], self.trials[tested], self.freedom[tested]
        low, high = korn_graubard(*columns, confidence)
        side[tested] = (low > centre + margin).astype(np.intp) - (high < centre - margin)
        return side
