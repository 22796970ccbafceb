"""Fetching what a control acts on, and refusing when the study is past or short of it."""

from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Enrollment, Study


def hold_unlocked(study: Study, *, so: str = "it cannot be changed") -> Study:
    """Take the study's row lock to the end of the transaction, and return it as it now is."""
    current = Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first()
    if current is None:
        raise Refusal(f"The draft “{study}” has been discarded.")
    if current.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, so {so}.")
    return current


def hold_open(study: Study) -> Study:
    current = hold_unlocked(study)
    if current.state == Study.State.DRAFT:
        raise Refusal(f"The study “{study}” has not opened yet.")
    return current


def as_it_stands(enrollment: Enrollment) -> Enrollment:
    """The caller holds the study's lock."""
    current = Enrollment.objects.filter(pk=enrollment.pk).first()
    if current is None:
        raise Refusal("This grader is no longer in the study.")
    return current


def enrollment_named(study: Study, name: str) -> Enrollment:
    """By the grader's e-mail address, or by the pseudonym that exports use."""
    for enrollment in study.enrollments.select_related("grader__person"):
        known = (name_of(enrollment).casefold(), enrollment.grader.pseudonym)
        if name.strip().casefold() in known:
            return enrollment
    raise Refusal(
        f"The study “{study}” has no grader “{name}”. "
        "Give an e-mail address or a pseudonym from `blindgrade study progress`."
    )


def name_of(enrollment: Enrollment) -> str:
    person = enrollment.grader.person
    return person.email if person and not person.erased_at else enrollment.grader.pseudonym


def person_of(enrollment: Enrollment) -> Person:
    if enrollment.grader.person is None:
        raise Refusal("This grader has no account, so they are given no tasks.")
    return enrollment.grader.person
