"""Which systems a study compares, and which deliverable in a comparison is whose."""

from collections import defaultdict
from dataclasses import dataclass

from grading.models import Candidate, Study
from grading.studies.models import StudySystem
from tasks.models import TaskSet
from tasks.sources.models import Origin, System


@dataclass(frozen=True)
class Lineup:
    baseline: System
    systems: tuple[System, ...]


@dataclass(frozen=True)
class UnblindedComparison:
    system_id: int
    sample: int
    baseline_sample: int
    system_position: int
    baseline_position: int


def lineup_of(study: Study) -> Lineup:
    rows = StudySystem.objects.filter(study=study).select_related("system").order_by("system__name")
    return Lineup(
        baseline=next(row.system for row in rows if row.is_baseline),
        systems=tuple(row.system for row in rows if not row.is_baseline),
    )


def systems_in(task_set: TaskSet) -> list[System]:
    origins = Origin.objects.filter(version__task__task_set=task_set)
    return list(System.objects.filter(pk__in=origins.values("system")))


def unblind(study: Study, lineup: Lineup) -> dict[int, UnblindedComparison]:
    """By the comparison's id. Each must be a pair: one system's sample and the baseline's."""
    candidates = Candidate.objects.filter(comparison__study=study)
    origins = Origin.objects.filter(deliverable__in=candidates.values("deliverable"))
    origin_of = {
        deliverable: (system, sample)
        for deliverable, system, sample in origins.values_list("deliverable", "system", "sample")
    }
    sides: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for comparison, position, deliverable in candidates.values_list(
        "comparison", "position", "deliverable"
    ):
        sides[comparison].append((*origin_of[deliverable], position))
    unblinded = {}
    for comparison, pair in sides.items():
        pair.sort(key=lambda side: side[0] == lineup.baseline.pk)
        (system, sample, position), (_, baseline_sample, baseline_position) = pair
        unblinded[comparison] = UnblindedComparison(
            system, sample, baseline_sample, position, baseline_position
        )
    return unblinded
