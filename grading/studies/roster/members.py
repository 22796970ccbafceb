"""Who grades in which study."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet

from accounts.models import Person
from accounts.states import Account, accounts_of
from grading.models import Enrollment, Grader, Judgment, Study


@dataclass(frozen=True)
class Member:
    account: Account
    enrollment: Enrollment
    graded: int

    @property
    def pseudonym(self) -> str:
        return self.enrollment.grader.pseudonym

    @property
    def occupations(self) -> str:
        if self.enrollment.any_occupation:
            return "Any"
        return "; ".join(one.title for one in self.enrollment.occupations.all())


def people_in(study: Study) -> QuerySet[Person]:
    return Person.objects.filter(pk__in=study.enrollments.values("grader__person"))


def members_of(study: Study) -> list[Member]:
    """In the same few queries, however many there are."""
    accounts = accounts_of(people_in(study))
    enrollments = {one.grader.person_id: one for one in _whole(study.enrollments.all())}
    judgments = Judgment.standing().filter(comparison__study=study)
    graded = dict(judgments.values_list("grader__person").annotate(Count("pk")))
    return [
        Member(account, enrollments[account.person.pk], graded.get(account.person.pk, 0))
        for account in accounts
    ]


def memberships_of(account: Account) -> list[Member]:
    enrollments = _whole(Enrollment.objects.filter(grader__person=account.person))
    judgments = Judgment.standing().filter(grader__person=account.person)
    graded = dict(judgments.values_list("comparison__study").annotate(Count("pk")))
    return [
        Member(account, enrollment, graded.get(enrollment.study_id, 0))
        for enrollment in enrollments.select_related("study").order_by("-study_id")
    ]


def pseudonyms() -> dict[int | None, str]:
    """By person id."""
    return {grader.person_id: grader.pseudonym for grader in Grader.objects.exclude(person=None)}


def pseudonym_of(person: Person) -> str:
    """Empty for someone who is not a grader."""
    grader = Grader.objects.filter(person=person).first()
    return grader.pseudonym if grader else ""


def _whole(enrollments: QuerySet[Enrollment]) -> QuerySet[Enrollment]:
    return enrollments.select_related("grader").prefetch_related("occupations")
