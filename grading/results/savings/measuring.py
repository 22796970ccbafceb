"""What a study's own data says of the time and cost of its tasks, reviews and runs."""

from dataclasses import dataclass
from itertools import compress
from statistics import fmean

import numpy as np
from django.db.models import Q

from grading.results.loading import Results
from grading.results.loading.reading import fetch
from grading.results.savings import values
from grading.results.weighted.pay import pay_in
from grading.studies.run_totals import run_totals
from tasks.models import TaskVersion


@dataclass(frozen=True)
class Measured:
    mean: float
    count: int
    out_of: int
    noun: str
    """What is counted, in the singular."""
    remark: str = ""


def measurements(results: Results) -> dict[str, Measured]:
    """By the quantity's key. Only people review, whoever's verdicts these results hold."""
    people = Results(results.study) if results.automated else results
    found = {**_of_tasks(results), **_of_runs(results)}
    if review := review_minutes(people):
        found[values.REVIEW_MINUTES.key] = review
    return found


def review_minutes(results: Results) -> Measured | None:
    """A ranking's time is scaled to two deliverables, since the paper's review is of a pair."""
    judgments = results.judgments
    is_first = (judgments.exposure == 1) & ~judgments.is_excluded
    if not is_first.any():
        return None
    # Without script, a page reports no activity: such a time is unknown, and not zero.
    is_timed = is_first & (judgments.active_seconds > 0)
    if not is_timed.any():
        return None
    sides = results.comparisons.sides[judgments.comparison[is_timed]]
    minutes = fmean((judgments.active_seconds[is_timed] * 2 / sides).tolist()) / 60
    remark = "Active time misses work away from the grading page, so it is a lower bound."
    if (sides > 2).any():
        remark += " A ranking’s time is scaled to two deliverables."
    return Measured(minutes, int(is_timed.sum()), int(is_first.sum()), "first grading", remark)


def median_wage(results: Results) -> Measured | None:
    """The published medians of the tasks' occupations, averaged over the tasks that have one."""
    if (pay := pay_in(results)) is None:
        return None
    comparisons = results.comparisons
    rows = pay.rows_of(np.unique(comparisons.version_id[~comparisons.is_excluded]))
    known = rows[pay.median_hourly[rows] > 0]
    if not known.size:
        return None
    facts = (pay.wages[pk] for pk in np.unique(pay.occupation_id[known]).tolist())
    sources = "; ".join(sorted({one.wage_source for one in facts if one}))
    mean = fmean(pay.median_hourly[known].tolist())
    return Measured(mean, len(known), len(rows), "task", f"Source: {sources}.")


def _of_tasks(results: Results) -> dict[str, Measured]:
    comparisons = results.comparisons
    counted = np.unique(comparisons.version_id[~comparisons.is_excluded])
    given = Q(version__expert_hours__gt=0) | Q(version__expert_cost__gt=0)
    ids = results.study.comparisons.filter(given).values("version")
    found = fetch(TaskVersion.objects.filter(pk__in=ids), "pk", "expert_hours", "expert_cost")
    tasks = [row[1:] for row in compress(found.rows, np.isin(found.integers(0), counted))]
    known = {
        values.EXPERT_MINUTES: [60 * hours for hours, _ in tasks if hours],
        values.EXPERT_COST: [cost for _, cost in tasks if cost],
        values.WAGE: [cost / hours for hours, cost in tasks if hours and cost],
    }
    return {
        quantity.key: Measured(fmean(amounts), len(amounts), len(counted), "task")
        for quantity, amounts in known.items()
        if amounts
    }


def _of_runs(results: Results) -> dict[str, Measured]:
    if results.study.is_imported:
        return {}
    comparisons, totals, found = results.comparisons, run_totals(results.study), {}
    for place, system in enumerate(results.systems):
        runs = totals.get(system.pk)
        if runs is None:
            continue
        made = len(np.unique(comparisons.deliverable_id[comparisons.system == place]))
        if runs.timed:
            remark = "It counts responses and commands, and no waits or pauses."
            found[values.model_minutes(system).key] = Measured(
                runs.seconds / 60 / runs.timed, runs.timed, made, "deliverable", remark
            )
        if runs.priced:
            remark = f"Tokens were estimated in {runs.estimated:,}." if runs.estimated else ""
            found[values.model_cost(system).key] = Measured(
                runs.cost / runs.priced, runs.priced, made, "deliverable", remark
            )
    return found
