"""The variance and the pace that a plan rests on: the study's own, or else GDPval's."""

from dataclasses import astuple, dataclass
from statistics import fmean

import numpy as np

from blindgrade.stats import VarianceShares, variance_shares
from blindgrade.stats.variation import FEWEST_TASKS, GDPVAL_SHARES
from grading.models import Study
from grading.results.loading import Results
from grading.results.loading.reading import rows_by_key
from grading.studies.contents import contents_of
from grading.studies.readiness import hours
from grading.studies.readiness.hours import FEWEST_MEASURED, FEWEST_MEASURED_GRADERS
from grading.studies.wording import counted

_ASSUMED = "Assumed for a study like GDPval, whose single grades are not public."
_PARTS = {"task": "tasks", "sample": "samples", "grader": "leniency", "noise": "single grades"}


@dataclass(frozen=True)
class Variance:
    shares: VarianceShares
    basis: str
    is_measured: bool = False
    is_look: bool = False
    """Verdicts were read for it, even if they could not be used."""


@dataclass(frozen=True)
class Pace:
    minutes: float
    """For one judgment."""
    basis: str
    source: str


def variance_for(results: Results, *, own: bool) -> Variance:
    """Of wins or ties against the baseline: the mean over systems, weighted by their grades."""
    if not own:
        return Variance(GDPVAL_SHARES, f"{_ASSUMED} This study’s verdicts were not read.")
    pairs = results.against_baseline
    by_system = [pairs[rows] for rows in rows_by_key(pairs.system).values()]
    enough = [one for one in by_system if len(np.unique(one.task_id)) >= FEWEST_TASKS]
    if not enough:
        wanted = f"This study’s own replaces it once a system has {FEWEST_TASKS} graded tasks."
        return Variance(GDPVAL_SHARES, f"{_ASSUMED} {wanted}")
    shares, grades, assumed = [], [], set[str]()
    for one in enough:
        accepted = (one.score > 0).astype(np.float64)
        found = variance_shares(
            accepted, tasks=one.task_id, samples=one.sample, graders=one.grader_id
        )
        if found.shares:
            shares.append(astuple(found.shares))
            grades.append(len(one))
            assumed.update(found.assumed)
    if not shares:
        reason = "This study’s grades do not vary enough to measure it."
        return Variance(GDPVAL_SHARES, f"{_ASSUMED} {reason}", is_look=True)
    basis = (
        f"From {counted(sum(grades), 'grade')} of {counted(len(grades), 'system')} in this study. "
        "It is rough below about 40 tasks."
    )
    if assumed:
        parts = ", ".join(words for part, words in _PARTS.items() if part in assumed)
        basis += f" The grades cannot show every part alone, so these are partly assumed: {parts}."
    mean = VarianceShares(*np.average(shares, axis=0, weights=grades).tolist())
    return Variance(mean, basis, is_measured=True, is_look=True)


def pace_for(results: Results) -> Pace:
    judgments = results.judgments
    is_timed = (judgments.active_seconds > 0) & ~judgments.is_excluded
    timed, graders = int(is_timed.sum()), len(np.unique(judgments.grader_id[is_timed]))
    if timed >= FEWEST_MEASURED and graders >= FEWEST_MEASURED_GRADERS:
        basis = (
            f"The mean active time of {timed:,} judgments by {graders:,} graders in this study. "
            "It misses work away from the grading page."
        )
        return Pace(float(judgments.active_seconds[is_timed].mean()) / 60, basis, "measured")
    # The readiness check's own figure, so that the two pages agree. Imported votes have no check.
    study = results.study
    pace = hours.assumed_pace(study) if study.is_imported else hours.pace_for(study)
    sizes = hours.rubric_sizes(study) if pace.seconds_a_mark else {}
    versions = _versions(results) if sizes else []
    items = fmean(sizes.get(pk, 0) for pk in versions) if versions else 0
    shown = len(results.systems) if study.design == Study.Design.RANKING else 2
    seconds = shown * (pace.seconds_a_deliverable + pace.seconds_a_mark * items)
    return Pace(seconds / 60, pace.basis, "measured" if pace.is_measured else "assumed")


def _versions(results: Results) -> list[int]:
    """The task of each comparison that there is or, in a draft, would be."""
    if results.study.state == Study.State.DRAFT:
        return [entry.version.pk for entry in contents_of(results.study).included]
    return list(results.comparisons.version_id.tolist())
