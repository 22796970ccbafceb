"""Which comparisons a study makes, and how many graders they need."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle

from grading.models import Study
from grading.studies.lineup import Lineup, lineup_of
from grading.studies.models import Dropout
from tasks.models import TaskVersion
from tasks.sources.models import Origin, System


@dataclass(frozen=True)
class PlannedComparison:
    version: TaskVersion
    system: System
    turn: int
    """0 for the system's first sample on this task, 1 for its second, and so on."""
    deliverable_id: int
    baseline_deliverable_id: int


@dataclass(frozen=True)
class Plan:
    lineup: Lineup
    comparisons: list[PlannedComparison]
    dropouts: list[Dropout]
    """Unsaved, until the study opens."""

    @property
    def deliverable_ids(self) -> set[int]:
        pairs = ((one.deliverable_id, one.baseline_deliverable_id) for one in self.comparisons)
        return {deliverable for pair in pairs for deliverable in pair}

    @property
    def version_ids(self) -> set[int]:
        return {comparison.version.pk for comparison in self.comparisons}


def plan_study(study: Study) -> Plan:
    """What opening the study now would make. Nothing is written."""
    lineup = lineup_of(study)
    origins = Origin.current().filter(version__task__task_set=study.task_set).order_by("sample")
    samples: dict[tuple[int, int], list[int]] = defaultdict(list)
    ever_delivered = set()
    for system_id, version_id, task_id, deliverable_id in origins.values_list(
        "system", "version", "version__task", "deliverable"
    ):
        samples[system_id, version_id].append(deliverable_id)
        ever_delivered.add((system_id, task_id))

    def why_not(system: System, version: TaskVersion) -> str:
        if not samples[lineup.baseline.pk, version.pk]:
            old = (lineup.baseline.pk, version.task_id) in ever_delivered
            return Dropout.Reason.OLD_BASELINE if old else Dropout.Reason.NO_BASELINE
        if not samples[system.pk, version.pk]:
            old = (system.pk, version.task_id) in ever_delivered
            return Dropout.Reason.OLD_DELIVERABLE if old else Dropout.Reason.NO_DELIVERABLE
        return ""

    plan = Plan(lineup, [], [])
    versions = study.task_set.current_versions().select_related("task", "occupation")
    for version in versions.defer("prompt"):
        for system in lineup.systems:
            if reason := why_not(system, version):
                dropout = Dropout(study=study, system=system, version=version, reason=reason)
                plan.dropouts.append(dropout)
                continue
            # A baseline with several samples takes turns, so each of the system's is graded once.
            pairs = zip(
                samples[system.pk, version.pk], cycle(samples[lineup.baseline.pk, version.pk])
            )
            plan.comparisons.extend(
                PlannedComparison(version, system, turn, *pair) for turn, pair in enumerate(pairs)
            )
    return plan


def graders_needed(task_of_each_comparison: Iterable[int], graders_per_comparison: int) -> int:
    """So that nobody sees a task twice, each seat of the busiest task needs its own grader."""
    return max(Counter(task_of_each_comparison).values(), default=0) * graders_per_comparison
