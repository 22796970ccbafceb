"""Leaving an imported voter's judgments out of the results. Each function says what it did."""

from accounts.models import Person
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted, quoted
from grading.models import Enrollment, Grader, Study
from grading.studies.controls.excluding import exclude_grader, include_grader
from grading.studies.controls.wording import included
from grading.studies.votes.cells import key_of


def exclude_voter(*, study: Study, name: str, reason: str, actor: Person | None = None) -> str:
    enrollment = _enrollment_of(study, name)
    count = exclude_grader(enrollment=enrollment, reason=reason, actor=actor)
    return f"{enrollment.grader.name} is excluded, with {counted(count, 'judgment')}."


def include_voter(*, study: Study, name: str, actor: Person | None = None) -> str:
    enrollment = _enrollment_of(study, name)
    return included(enrollment.grader.name, include_grader(enrollment=enrollment, actor=actor))


def _enrollment_of(study: Study, name: str) -> Enrollment:
    for grader in Grader.objects.filter(study=study):
        if key_of(grader.name) != key_of(name):
            continue
        if grader.is_automated:
            raise Refusal(f"{grader.name} is an automated judge, and is in no result of people’s.")
        return study.enrollments.get(grader=grader)
    raise Refusal(f"The study “{study}” has no grader {quoted(name)}.")
