"""A reviewer's queue. It holds no word of a task, so looking at it costs nobody their grading."""

from dataclasses import dataclass
from datetime import datetime

from accounts.models import Person
from tasks.sources.authoring.models import Contributor, Sighting
from tasks.sources.reviewing.cases import cases_in
from tasks.sources.reviewing.holds import drafts_being_graded


@dataclass(frozen=True)
class Offer:
    draft_id: int
    task_set: str
    occupation: str
    stage: str
    round: int
    since: datetime
    has_seen: bool
    hold_id: int | None
    held_until: datetime | None


def queue_of(person: Person) -> list[Offer]:
    """What they hold, then what they have seen before, then the longest waiting."""
    places = Contributor.objects.filter(person=person)
    sets = dict(places.values_list("task_set", "task_set__name"))
    seen = set(Sighting.objects.filter(person=person).values_list("draft", flat=True))
    offers, being_graded = [], drafts_being_graded(person)
    for case in cases_in(sets):
        hold = case.hold if case.hold and case.hold.person_id == person.pk else None
        if hold or (case.is_offered_to(person.pk) and case.round.draft_id not in being_graded):
            offers.append(
                Offer(
                    draft_id=case.round.draft_id,
                    task_set=sets[case.stage.task_set_id],
                    occupation=case.round.occupation.title,
                    stage=case.stage.name,
                    round=case.round.number,
                    since=case.since,
                    has_seen=case.round.draft_id in seen,
                    hold_id=hold.pk if hold else None,
                    held_until=hold.expires_at if hold else None,
                )
            )
    return sorted(offers, key=lambda offer: (not offer.hold_id, not offer.has_seen))
