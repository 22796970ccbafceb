import random
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import transaction

from accounts import audit
from accounts.invitations import LIFETIME, SentLink, deliver, make_link
from accounts.models import Occupation, Person, Role
from accounts.occupations import match_occupation, occupation_key
from accounts.people import person_for, require_active, require_not_erased, set_experience
from blindgrade.errors import Refusal
from grading.models import Enrollment, Grader, Study
from grading.studies.contents import contents_of
from grading.studies.controls.access import hold_unlocked
from grading.studies.wording import does_not_apply
from tasks.models import TaskVersion
from tasks.occupations.facts import advice_on

CHOOSE_OCCUPATIONS = "Choose either the grader’s occupations or any occupation."


def occupations_to_grade(study: Study) -> list[Occupation]:
    """Those of the set's occupations that have a comparison in the study."""
    occupations = {entry.version.occupation for entry in contents_of(study).included}
    return sorted(filter(None, occupations), key=lambda occupation: occupation.key)


def occupations_in_set(study: Study) -> list[Occupation]:
    versions = TaskVersion.objects.filter(task__task_set=study.task_set)
    return list(Occupation.objects.filter(pk__in=versions.values("occupation")))


def invite_grader(
    *,
    study: Study,
    email: str,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
    years: int | None = None,
    lifetime: timedelta = LIFETIME,
    mail: bool = True,
) -> SentLink:
    """Inviting someone again replaces their occupations in this study."""
    with transaction.atomic():
        person = enroll(
            study=study,
            email=email,
            occupation_titles=occupation_titles,
            any_occupation=any_occupation,
            actor=actor,
        )
        if years is not None:
            set_experience(person=person, years=years, actor=actor)
        link = make_link(person=person, actor=actor, lifetime=lifetime)
    return deliver([link], mail=mail)[0]


@transaction.atomic
def enroll(
    *,
    study: Study,
    email: str,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
) -> Person:
    hold_unless_locked(study)
    occupations = chosen_occupations(study, occupation_titles, any_occupation)
    person = person_for(email=email, role=Role.GRADER)
    require_active(person)
    save_enrollments(study=study, occupations={person: occupations}, actor=actor)
    return person


@transaction.atomic
def set_occupations(
    *,
    study: Study,
    person: Person,
    occupation_titles: Sequence[str] = (),
    any_occupation: bool = False,
    actor: Person | None = None,
) -> None:
    """For the pairs that they are given from now on. No link is made."""
    hold_unless_locked(study, so="its graders’ occupations stay as they are")
    require_not_erased(person)
    if not study.enrollments.filter(grader__person=person).exists():
        raise Refusal(f"{person.email} is not a grader of “{study}”. Invite them first.")
    save_enrollments(
        study=study,
        occupations={person: chosen_occupations(study, occupation_titles, any_occupation)},
        actor=actor,
        action="grader.occupations-set",
    )


def hold_unless_locked(study: Study, *, so: str = "it takes no more graders") -> None:
    """Keeps the study from being locked or discarded until the transaction ends."""
    if study.is_imported:
        raise Refusal(does_not_apply(study))
    hold_unlocked(study, so=so)


def chosen_occupations(
    study: Study, titles: Sequence[str], any_occupation: bool
) -> list[Occupation]:
    """Empty for any occupation."""
    if bool(titles) == any_occupation:
        raise Refusal(CHOOSE_OCCUPATIONS)
    known = occupations_in_set(study)
    keys = {one.key for one in known}
    advice = {one: advice_on(one, among=known) for one in titles if occupation_key(one) not in keys}
    return [match_occupation(title, among=known, advice=advice.get(title, "")) for title in titles]


def save_enrollments(
    *,
    study: Study,
    occupations: Mapping[Person, Sequence[Occupation]],
    actor: Person | None,
    action: str = "grader.enrolled",
) -> None:
    """Someone with no occupations grades any. The caller holds the study.

    In bulk, since on SQLite no grader can save a draft until the transaction ends.
    """
    graders = Grader.objects.filter(person__in=list(occupations))
    known = set(graders.values_list("person", flat=True))
    new = [Grader(person=person) for person in occupations if person.pk not in known]
    random.shuffle(new)  # pseudonyms must not follow the order of a list that others have seen
    Grader.objects.bulk_create(new, ignore_conflicts=True)
    grader_ids = dict(graders.values_list("person", "pk"))
    enrollments = [
        Enrollment(study=study, grader_id=grader_ids[person.pk], any_occupation=not own)
        for person, own in occupations.items()
    ]
    Enrollment.objects.bulk_create(
        enrollments,
        update_conflicts=True,
        unique_fields=["study", "grader"],
        update_fields=["any_occupation"],
    )
    chosen = Enrollment.occupations.through
    chosen.objects.filter(enrollment__in=enrollments).delete()
    chosen.objects.bulk_create(
        chosen(enrollment=enrollment, occupation=occupation)
        for enrollment, own in zip(enrollments, occupations.values(), strict=True)
        for occupation in set(own)
    )
    for person, own in occupations.items():
        ids = [occupation.pk for occupation in own]
        audit.record(
            action, actor=actor, study=study.pk, person=person.pk, occupations=ids or "any"
        )
