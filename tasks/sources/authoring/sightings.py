"""Whoever has seen any of a draft never grades its task, nor one that the draft gives away."""

from django.db import transaction
from django.db.models import F, QuerySet

from accounts.models import Person
from tasks.models import Conflict
from tasks.sources.authoring.kinship import given_away_by, giving_away
from tasks.sources.authoring.models import Contributor, Draft, Sighting


def locked(draft: Draft) -> Draft:
    """The row as it now is, held until the transaction ends."""
    return Draft.objects.select_for_update(no_key=True).get(pk=draft.pk)


def record_sighting(*, person: Person, draft: Draft) -> None:
    """Call before anything is shown. It also lets the person open the revisions' files."""
    if Sighting.objects.filter(person=person, draft=draft).exists():
        return
    with transaction.atomic():
        draft = locked(draft)  # or a publication under way could miss this one
        Sighting.objects.get_or_create(person=person, draft=draft)
        write_conflicts(draft)


def write_conflicts(draft: Draft) -> None:
    """With its task and with those that it gives away. The caller holds the draft's lock."""
    knowers = _knowers_of(Draft.objects.filter(pk=draft.pk))
    tasks = given_away_by(draft).exclude(task=None).values_list("task", flat=True)
    pairs = {(person, task) for task in tasks for person in knowers}
    if draft.task_id:
        pairs |= {(person, draft.task_id) for person in _knowers_of(giving_away(draft))}
    Conflict.objects.bulk_create(
        [Conflict(person_id=person, task_id=task) for person, task in sorted(pairs)],
        ignore_conflicts=True,
    )


def identities_known_to(person: Person, *, among: list[str]) -> set[str]:
    """Of those tasks, the ones that a draft which they saw gives away."""
    drafts = Draft.objects.filter(task__identity__in=among).annotate(identity=F("task__identity"))
    return {one.identity for one in drafts if person.pk in _knowers_of(giving_away(one))}


def _knowers_of(drafts: QuerySet[Draft]) -> set[int]:
    rows = drafts.values_list("author", "sightings__person")
    return {person for row in rows for person in row if person}


def may_see_revisions(person: Person, draft: Draft) -> bool:
    """Its author and whoever has a sighting, while they are in the set or administer it."""
    in_set = Contributor.objects.filter(person=person, task_set=draft.task_set_id)
    has_seen = draft.author_id == person.pk or draft.sightings.filter(person=person).exists()
    return has_seen and (person.is_administrator or in_set.exists())
