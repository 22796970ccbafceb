"""The calibration model on held-out tasks, beside the judges as they are and a trivial guess."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blindgrade import stats
from blindgrade.stats.calibration import REFITTED, likeliest
from blindgrade.stats.clusters import Floats, Mask, totals
from blindgrade.stats.means import Rows
from grading.models import Study
from grading.results.loading.marks import load_marks
from grading.results.loading.reading import locate
from grading.results.trust.verdicts import SCORES, Trust

MOST_JUDGES = 20
FITTED, TRIVIAL = "fitted", "commonest verdict"
_HALF_CREDIT = 1 - np.abs(SCORES[:, None] - SCORES)


@dataclass(frozen=True)
class Predictor:
    name: str
    kind: str
    """One of "fitted", "panel", "judge" or "trivial"."""
    exact: stats.Interval
    graded: stats.Interval
    brier: stats.Interval
    """The mean squared error of its three chances, from 0 to 2. A bare verdict is a certainty."""
    gain: stats.Contrast | None
    """The fitted model's exact agreement against this one's, on this one's comparisons."""


class Fit:
    def __init__(self, trust: Trust) -> None:
        self._trust = trust
        self._rows = trust.combined.has & trust.experts.has

    @cached_property
    def model(self) -> stats.Calibration:
        trust = self._trust
        if len(trust.members) > MOST_JUDGES:
            reason = f"A fit takes at most {MOST_JUDGES} judges. Choose one of them."
            return stats.Calibration(None, None, 0, 0, reason=reason)
        losses, ties, wins = (trust.experts.shares * self._rows[:, None]).clip(0, 1).T
        return stats.calibrate(
            _signals(trust), losses=losses, ties=ties, wins=wins, tasks=trust.items.task_id
        )

    @cached_property
    def predictors(self) -> list[Predictor]:
        """Empty if there is too little data, and then `model.reason` says so."""
        trust, chances, usual = self._trust, self.model.chances, self.model.usual
        if chances is None or usual is None:
            return []
        experts, fitted = trust.experts.shares, likeliest(chances)

        def scored(name: str, kind: str, said: Floats, odds: Floats, rows: Mask) -> Predictor:
            tasks, truth = trust.items.task_id[rows], experts[rows]
            exact, graded, ours = (
                np.sum(one[rows] * truth, axis=1).clip(0, 1)
                for one in (said, said @ _HALF_CREDIT, fitted)
            )
            errors = 1 + np.sum(odds[rows] * (odds[rows] - 2 * truth), axis=1)
            alike, verdicts = (
                Rows.of(tasks, None, None, "rows"),
                int(rows[trust.experts.item].sum()),
            )
            confidence = REFITTED if kind == FITTED else 0.95
            gain = stats.contrast(ours, exact, tasks=tasks, confidence=REFITTED)
            return Predictor(
                name=name,
                kind=kind,
                exact=alike.share(exact, confidence, most=verdicts),
                graded=alike.share(graded, confidence, most=verdicts),
                brier=stats.mean(errors, tasks=tasks, weigh="rows"),
                gain=None if kind == FITTED else gain,
            )

        # With hindsight. The other folds' commonest verdict tends to be the held-out fold's rarest,
        # and by that alone a fit to a judge that guesses would often seem to beat it.
        commonest = np.zeros_like(usual)
        commonest[:, experts[self._rows].sum(axis=0).argmax()] = 1
        judges = [trust.combined, *trust.members] if trust.combined.is_panel else trust.members
        return [
            scored(FITTED, FITTED, fitted, chances, self._rows),
            *(
                scored(
                    one.name,
                    "panel" if one.is_panel else "judge",
                    one.shares,
                    one.shares,
                    self._rows & one.has,
                )
                for one in judges
            ),
            scored(TRIVIAL, "trivial", commonest, usual, self._rows),
        ]

    @property
    def unfitted(self) -> Predictor:
        none = stats.Interval(None, tasks=self.model.tasks, count=self.model.items)
        return Predictor(FITTED, FITTED, none, none, none, None)

    @property
    def finding(self) -> str:
        if not self.predictors:
            return self.model.reason or ""
        _, as_it_is, *_, trivial = self.predictors
        words = {1: "better", 0: "not clearly better", -1: "worse"}
        first, second = (words[one.gain.sign if one.gain else 0] for one in (as_it_is, trivial))
        name = "the panel" if as_it_is.kind == "panel" else as_it_is.name
        return (
            f"At predicting an expert’s verdict on held-out tasks, the fitted model is {first} "
            f"than {name}. It is {second} than always giving the commonest verdict."
        )


def _signals(trust: Trust) -> dict[str, Floats]:
    is_baseline = trust.items.opponent == len(trust.automated.systems) - 1
    signals = {"meeting the baseline": is_baseline.astype(np.float64)}
    signals |= {f"the verdict of {one.name}": 2 * one.means - 1 for one in trust.members}
    if trust.study.rubric == Study.Rubric.SCORED:
        signals |= _rubric_leads(trust)
    return signals


def _rubric_leads(trust: Trust) -> dict[str, Floats]:
    """For each judge that scored it: the share of the points by which the first side led."""
    judgments, pairs = trust.automated.judgments, trust.automated.counted
    marks = load_marks(judgments)
    scores = marks.points / np.where(marks.possible > 0, marks.possible, np.nan)
    own, other = (
        scores[pairs.judgment, (judgments.system[pairs.judgment] == side[:, None]).argmax(axis=1)]
        for side in (pairs.system, pairs.opponent)
    )
    # One heavy penalty can put a score far below 0.
    lead, item = (own - other).clip(-1, 1), locate(pairs.item, trust.items.item)[0]
    leads = {}
    for judge in trust.members:
        rows = (pairs.grader_id == judge.judge_ids[0]) & ~np.isnan(lead)
        if rows.any():
            counts = np.maximum(np.bincount(item[rows], minlength=judge.items), 1)
            leads[f"the rubric scores of {judge.name}"] = (
                totals(item[rows], lead[rows], judge.items) / counts
            )
    return leads
