"""Which of a study's tasks are public, which locking fixes."""

from django.db.models import Q

from grading.models import Study
from grading.studies.models import PartsAtLock
from tasks.models import Split
from tasks.sources.parts.standing import Parts, parts_of

_IS_LOCKED = Q(study__state=Study.State.LOCKED)
IN_A_SPLIT_STUDY = Q(study__in=PartsAtLock.objects.values("study")) | (
    ~_IS_LOCKED & Q(study__task_set__in=Split.objects.values("task_set"))
)
"""A condition on a study's rows: that `parts_in` gives parts."""


def parts_in(study: Study) -> Parts | None:
    """None if its set is not split, or was not when the study was locked."""
    if study.state != Study.State.LOCKED:
        return parts_of(study.task_set_id)
    kept = PartsAtLock.objects.filter(study=study).values_list("parts", flat=True).first()
    return Parts(**{name: frozenset(ids) for name, ids in kept.items()}) if kept else None


def fix_parts(*, study: Study) -> None:
    """The caller holds the study's row, and locks the study in the same transaction."""
    if parts := parts_of(study.task_set_id):
        listed = {name: sorted(ids) for name, ids in vars(parts).items()}
        PartsAtLock.objects.create(study=study, parts=listed)
