"""Who writes and reviews in a set."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Func, IntegerField, OuterRef, Q, QuerySet, Subquery

from accounts import audit
from accounts.invitations import LIFETIME, SentLink, deliver, make_link
from accounts.models import Occupation, Person, Role
from accounts.occupations import occupation_key, occupation_titled
from accounts.people import locked, person_for, require_active
from blindgrade.errors import Refusal
from blindgrade.printable import is_printable
from blindgrade.tables.problems import quoted
from tasks.models import TaskSet
from tasks.occupations import gdpval
from tasks.sources.authoring import limits
from tasks.sources.authoring.models import Contributor, Draft
from tasks.sources.importing.bundles import composed

MOST_OCCUPATIONS = 50
_BUILT_IN = {occupation_key(one.title): one.title for one in gdpval.OCCUPATIONS.values()}


def contributors_of(task_set: TaskSet) -> QuerySet[Contributor]:
    """Each with how many of their tasks are `unfinished`, `in_review` and `approved`."""

    def count(condition: Q) -> Subquery:
        own = Draft.objects.filter(condition, task_set=task_set, author=OuterRef("person"))
        return Subquery(own.values(count=Func("pk", function="COUNT")), IntegerField())

    rows = (
        Contributor.objects.filter(task_set=task_set)
        .select_related("person")
        .annotate(
            unfinished=count(Q(state__in=[Draft.State.WRITING, Draft.State.RETURNED])),
            in_review=count(Q(state=Draft.State.IN_REVIEW)),
            approved=count(Q(task__isnull=False, is_withdrawn=False)),
        )
    )
    return rows.prefetch_related("occupations").order_by("person__email")


def invite_contributor(
    *,
    task_set: TaskSet,
    email: str,
    occupation_titles: Sequence[str] = (),
    may_write: bool = True,
    actor: Person | None = None,
    lifetime: timedelta = LIFETIME,
    mail: bool = True,
) -> SentLink:
    """As `add_contributor`, with a link. A password that they already have keeps working."""
    with transaction.atomic():
        contributor = add_contributor(
            task_set=task_set,
            email=email,
            occupation_titles=occupation_titles,
            may_write=may_write,
            actor=actor,
        )
        link = make_link(person=contributor.person, actor=actor, lifetime=lifetime)
    return deliver([link], mail=mail)[0]


@transaction.atomic
def add_contributor(
    *,
    task_set: TaskSet,
    email: str,
    occupation_titles: Sequence[str] = (),
    may_write: bool = True,
    actor: Person | None = None,
) -> Contributor:
    """A grader becomes an author, and grades on. Adding someone again replaces their part."""
    occupations = _occupations_titled(occupation_titles)
    person = locked(person_for(email=email, role=Role.AUTHOR))
    require_active(person)
    if person.role != Role.AUTHOR:
        person.role = Role.AUTHOR
        person.save(update_fields=["role"])
    contributor, is_new = Contributor.objects.update_or_create(
        task_set=task_set, person=person, defaults={"may_write": may_write}
    )
    contributor.occupations.set(occupations)
    audit.record(
        "contributor.added" if is_new else "contributor.changed",
        actor=actor,
        task_set=task_set.pk,
        person=person.pk,
        may_write=may_write,
        occupations=[occupation.pk for occupation in occupations],
    )
    return contributor


@transaction.atomic
def remove_contributor(*, task_set: TaskSet, person: Person, actor: Person | None = None) -> None:
    """Their drafts, tasks, reviews and conflicts stay. Adding them again gives the drafts back.

    Someone who leaves their last set is a grader again.
    """
    locked(person)
    if not Contributor.objects.filter(task_set=task_set, person=person).delete()[0]:
        raise Refusal(f"{person.name} is not an author of “{task_set}”.")
    if not Contributor.objects.filter(person=person).exists():
        Person.objects.filter(pk=person.pk, role=Role.AUTHOR).update(role=Role.GRADER)
    audit.record("contributor.removed", actor=actor, task_set=task_set.pk, person=person.pk)


def as_published(title: str) -> str:
    """On one line, and spelt as a built-in title is if it is one."""
    title = composed(" ".join(title.split()))
    return _BUILT_IN.get(occupation_key(title), title)


def _occupations_titled(titles: Sequence[str]) -> list[Occupation]:
    wanted = [title for title in map(as_published, titles) if title]
    if len(wanted) > MOST_OCCUPATIONS:
        raise Refusal(f"An author can have at most {MOST_OCCUPATIONS} occupations.")
    longest = limits.CHARACTERS["occupation"]
    for title in wanted:
        if len(title) > longest or not is_printable(title):
            raise Refusal(f"{quoted(title)} must be a title of at most {longest} characters.")
    return list(dict.fromkeys(map(occupation_titled, wanted)))
