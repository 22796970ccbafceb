"""Row locks, which last to the end of the caller's transaction.

SQLite has none, but there the whole transaction holds the one write lock.
"""

from django.db.models import QuerySet

from accounts.models import Person
from grading.models import Assignment, Enrollment, Grader, Study
from tasks.prepared import prepared


def lock_open_studies_of(person: Person) -> list[int]:
    """Their ids."""
    return _open_studies_of(person.pk)


def lock_with_study(assignment: Assignment) -> tuple[Study, Assignment]:
    """Both as they are now. Whatever races the study's lock either counts or is refused."""
    (study,), (current,) = _study(assignment.seat.study_id), _assignment(assignment.pk)
    return study, current


def lock_grader(grader_id: int) -> None:
    _grader(grader_id)


@prepared
def _open_studies_of(person: int) -> QuerySet[Study, int]:
    enrolled = Enrollment.objects.filter(grader__person=person).values("study")
    studies = Study.objects.filter(pk__in=enrolled, state=Study.State.OPEN).order_by("pk")
    return studies.select_for_update(no_key=True).values_list("pk", flat=True)


@prepared
def _study(pk: int) -> QuerySet[Study]:
    return Study.objects.select_for_update(no_key=True).filter(pk=pk)


@prepared
def _assignment(pk: int) -> QuerySet[Assignment]:
    return Assignment.objects.select_for_update(of=["self"]).select_related("seat").filter(pk=pk)


@prepared
def _grader(pk: int) -> QuerySet[Grader, int]:
    return Grader.objects.select_for_update(no_key=True).filter(pk=pk).values_list("pk", flat=True)
