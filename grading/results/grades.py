"""Judgments with their origins put back."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from grading.models import Judgment, Study
from grading.studies.exclusions import excluded_comparisons
from grading.studies.lineup import Lineup, unblind
from grading.workspace.verdicts import verdict_for
from tasks.models import TaskVersion

WIN, TIE, LOSS = "win", "tie", "loss"


@dataclass(frozen=True)
class Grade:
    """One judgment, seen from the system's side."""

    judgment_id: int
    comparison_id: int
    version: TaskVersion
    system_id: int
    sample: int
    baseline_sample: int
    grader: str
    outcome: str
    verdict: str
    system_shown_first: bool
    exposure: int | None
    critique: str
    submitted_at: datetime
    is_excluded: bool


def grades_in(study: Study, lineup: Lineup) -> Iterator[Grade]:
    unblinded = unblind(study, lineup)
    excluded = set(excluded_comparisons(study).values_list("pk", flat=True))
    versions = TaskVersion.objects.filter(pk__in=study.comparisons.values("version"))
    version_by_id = versions.select_related("task", "occupation").defer("prompt").in_bulk()
    judgments = (
        Judgment.standing()
        .filter(comparison__study=study)
        .select_related("comparison", "grader", "assignment")
        .defer("assignment__draft_critique", "assignment__displaced_critiques")
    )
    for judgment in judgments.order_by("pk").iterator():
        sides = unblinded[judgment.comparison_id]
        rank = judgment.ranks[sides.system_position]
        baseline_rank = judgment.ranks[sides.baseline_position]
        yield Grade(
            judgment_id=judgment.pk,
            comparison_id=judgment.comparison_id,
            version=version_by_id[judgment.comparison.version_id],
            system_id=sides.system_id,
            sample=sides.sample,
            baseline_sample=sides.baseline_sample,
            grader=judgment.grader.pseudonym,
            outcome=TIE if rank == baseline_rank else WIN if rank < baseline_rank else LOSS,
            verdict=verdict_for(judgment.ranks, judgment.display_order),
            system_shown_first=judgment.display_order[0] == sides.system_position,
            exposure=judgment.assignment.exposure if judgment.assignment else None,
            critique=judgment.critique,
            submitted_at=judgment.created_at,
            is_excluded=judgment.comparison_id in excluded,
        )
