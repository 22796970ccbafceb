from collections.abc import Sequence

from django.db import transaction

from accounts import audit
from accounts.invitations import SentLink, send_link
from accounts.models import Occupation, Person, Role
from accounts.occupations import match_occupation
from accounts.people import person_for
from blindgrade.errors import Refusal
from grading.models import Enrollment, Grader, Study
from grading.studies.contents import contents_of
from tasks.models import TaskVersion


def occupations_to_grade(study: Study) -> list[Occupation]:
    """Those of the set's occupations that have a comparison in the study."""
    occupations = {entry.version.occupation for entry in contents_of(study).included}
    return sorted(filter(None, occupations), key=lambda occupation: occupation.key)


def _occupations_in_set(study: Study) -> list[Occupation]:
    versions = TaskVersion.objects.filter(task__task_set=study.task_set)
    return list(Occupation.objects.filter(pk__in=versions.values("occupation")))


def invite_grader(
    *,
    study: Study,
    email: str,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
) -> SentLink:
    """Inviting someone again replaces their occupations in this study."""
    person = enroll(
        study=study,
        email=email,
        occupation_titles=occupation_titles,
        any_occupation=any_occupation,
        actor=actor,
    )
    return send_link(person=person, actor=actor)


@transaction.atomic
def enroll(
    *,
    study: Study,
    email: str,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
) -> Person:
    if study.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, so it takes no more graders.")
    if bool(occupation_titles) == any_occupation:
        raise Refusal("Choose either the grader’s occupations or any occupation.")
    known = _occupations_in_set(study)
    occupations = [match_occupation(title, among=known) for title in occupation_titles]
    person = person_for(email=email, role=Role.GRADER)
    grader, _ = Grader.objects.get_or_create(person=person)
    enrollment, _ = Enrollment.objects.update_or_create(
        study=study, grader=grader, defaults={"any_occupation": any_occupation}
    )
    enrollment.occupations.set(occupations)
    audit.record(
        "grader.enrolled",
        actor=actor,
        study=study.pk,
        person=person.pk,
        occupations=[occupation.pk for occupation in occupations] or "any",
    )
    return person
