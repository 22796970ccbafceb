"""Which tasks are in the random sample that a study's graders are kept to.

The order of seats is random too, but who is served what depends on occupations, conflicts and pace.
So the tasks that happen to have been graded are no random sample, and one has to be drawn.
"""

import hashlib
from dataclasses import dataclass

from grading.models import Study
from grading.studies.models import ExpertSample


@dataclass(frozen=True)
class Sample:
    task_ids: frozenset[int]
    of: int
    """The number of tasks that it was drawn from."""

    @property
    def size(self) -> int:
        return len(self.task_ids)


def lots_in(study: Study) -> dict[int, str]:
    """By the task's id. They come from the study's seed, so nobody can draw again for a better
    result, and a larger sample holds every task of a smaller one."""
    tasks = study.comparisons.values_list("version__task", "version__task__identity").distinct()
    return {
        pk: hashlib.sha256(f"{study.seed} sample {identity}".encode()).hexdigest()
        for pk, identity in tasks
    }


def sample_in(study: Study) -> Sample | None:
    if not (drawn := ExpertSample.objects.filter(study=study).first()):
        return None
    lots = lots_in(study)
    return Sample(frozenset(pk for pk, lot in lots.items() if lot <= drawn.last_lot), len(lots))


def spare_seats_outside_sample(study: Study) -> None:
    """Whoever has begun one can still fill it. The caller holds the study's lock."""
    if sample := sample_in(study):
        study.seats.exclude(comparison__version__task__in=sample.task_ids).update(is_spare=True)
