"""Why each system's deliverables lost, and how badly."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from blindgrade import stats
from blindgrade.stats.clusters import Mask
from grading.models import Judgment
from grading.results.loading import Results
from grading.results.loading.judgments import Judgments

REASON, SEVERITY = "reason", "severity"


@dataclass(frozen=True)
class Failure:
    system: str
    kind: str
    answer: str
    _judgments: Judgments
    _shown: Mask
    _lost: Mask
    _given: Mask
    """These three have a row for each judgment."""

    @property
    def judgments(self) -> int:
        return int(self._shown.sum())

    @property
    def losses(self) -> int:
        """Times that its deliverable was not ranked first."""
        return int(self._lost.sum())

    @property
    def count(self) -> int:
        return int((self._given & self._lost).sum())

    @cached_property
    def of_losses(self) -> stats.Interval:
        if self.losses:
            return self._share(self._lost)
        why = "It has not lost yet." if self.judgments else "No judgment of it answers this yet."
        return stats.Interval(None, reason=why)

    @cached_property
    def of_judgments(self) -> stats.Interval:
        return self._share(self._shown)

    def _share(self, among: Mask) -> stats.Interval:
        rows = np.flatnonzero(among)
        return stats.share(
            (self._given[rows] & self._lost[rows]).astype(np.float64),
            tasks=self._judgments.task_id[rows],
            graders=self._judgments.grader_id[rows],
            weigh="rows",
        )


def failures(results: Results) -> list[Failure]:
    """For each system: the study's reasons, and then the severities if they were asked for."""
    study = results.study
    if not (study.loss_reasons or study.ask_severity):
        return []
    judgments = results.judgments
    found, rows = judgments.more("reasons", "severities")
    best = np.where(judgments.rank > 0, judgments.rank, np.iinfo(np.intp).max).min(axis=1)
    questions = [
        (REASON, study.loss_reasons, *found.parsed(1)),
        (SEVERITY, Judgment.Severity.values if study.ask_severity else [], *found.parsed(2)),
    ]
    answers = []
    for kind, choices, said, which in questions:
        for choice in choices:
            chosen = [[choice in ([one] if kind == SEVERITY else one) for one in by] for by in said]
            answers.append((kind, choice, judgments.by_side(chosen, which[rows])))

    table = []
    for place, system in enumerate(results.systems):
        is_own = judgments.system == place
        own = np.arange(len(judgments)), is_own.argmax(axis=1)
        counts, lost = is_own[own] & ~judgments.is_excluded, judgments.rank[own] > best
        for kind, choice, given in answers:
            # A judge that was not asked gives no answers at all, which is not "none of these".
            shown = counts & (given[own] >= 0)
            row = Failure(system.name, kind, choice, judgments, shown, shown & lost, given[own] > 0)
            table.append(row)
    return table
