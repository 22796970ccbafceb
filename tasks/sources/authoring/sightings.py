"""Whoever has seen any of a draft never grades its task."""

from django.db import transaction

from accounts.models import Person
from tasks.models import Conflict, Task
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
    """The caller holds the draft's lock. Copies in other sets get their own, to outlast it."""
    if draft.task is None:
        return
    people = {draft.author_id, *draft.sightings.values_list("person", flat=True)}
    tasks = Task.objects.filter(identity=draft.task.identity).values_list("pk", flat=True)
    Conflict.objects.bulk_create(
        [Conflict(person_id=person, task_id=task) for task in tasks for person in sorted(people)],
        ignore_conflicts=True,
    )


def may_see_revisions(person: Person, draft: Draft) -> bool:
    """Its author and whoever has a sighting, while they are in the set or administer it."""
    in_set = Contributor.objects.filter(person=person, task_set=draft.task_set_id)
    has_seen = draft.author_id == person.pk or draft.sightings.filter(person=person).exists()
    return has_seen and (person.is_administrator or in_set.exists())
