"""How much of the rubric each system's deliverables met."""

from dataclasses import dataclass, replace

import numpy as np

from blindgrade import stats
from grading.results.loading import Results
from grading.results.loading.marks import Marks, load_marks


@dataclass(frozen=True)
class RubricScore:
    system: str
    scored: int
    """Times that a grader marked one of its deliverables."""
    score: stats.Interval
    """Points over possible points. Faults count against it, so it can be below 0."""
    unscorable: int
    """Of those scored: no item with positive points could be judged, so they have no score."""
    items: int
    not_judged: int
    faults_judged: int
    faults_met: int
    with_a_fault: stats.Interval
    """The share that met a negative item, of those on which one was judged."""


def rubric_scores(results: Results) -> list[RubricScore]:
    marks = load_marks(results.judgments)
    return [_score(results, marks, place) for place in range(len(results.systems))]


def _score(results: Results, marks: Marks, system: int) -> RubricScore:
    judgments = results.judgments
    own = (judgments.system == system) & ~judgments.is_excluded[:, None] & (marks.items > 0)
    rows, _ = np.nonzero(own)
    by = {
        "tasks": judgments.task_id[rows],
        "samples": judgments.sample[own],
        "graders": judgments.grader_id[rows],
    }
    points, possible, faults = marks.points[own], marks.possible[own], marks.faults_met[own]
    has_score, has_faults = possible > 0, marks.faults_judged[own] > 0
    tasks, samples, graders = (column[has_score] for column in by.values())
    score = stats.mean(
        points[has_score] / possible[has_score], tasks=tasks, samples=samples, graders=graders
    )
    if score.value is None:
        why = (
            "No item with positive points could be judged."
            if rows.size
            else "No rubric is marked yet."
        )
        score = replace(score, reason=why)
    elif score.low is not None and score.high is not None:
        # Only a negative item can take a score below 0.
        low = score.low if has_faults.any() else max(score.low, 0.0)
        score = replace(score, low=low, high=min(score.high, 1.0))
    tasks, samples, graders = (column[has_faults] for column in by.values())
    return RubricScore(
        system=results.systems[system].name,
        scored=len(rows),
        score=score,
        unscorable=int((~has_score).sum()),
        items=int(marks.items[own].sum()),
        not_judged=int(marks.not_judged[own].sum()),
        faults_judged=int(marks.faults_judged[own].sum()),
        faults_met=int(faults.sum()),
        with_a_fault=stats.share(
            np.minimum(faults[has_faults], 1), tasks=tasks, samples=samples, graders=graders
        ),
    )
