"""Leaving comparisons out of a study because of a held file."""

from django.db.models import Q, QuerySet

from grading.models import Seat, Study
from grading.studies.models import Exclusion
from tasks.models import Packet


def excluded_packets(study: Study) -> QuerySet[Packet]:
    exclusions = Exclusion.objects.filter(study=study)
    return Packet.objects.filter(
        Q(deliverable__in=exclusions.values("deliverable"))
        | Q(references_of__in=exclusions.values("references_of"))
    )


def set_excluded(*, study: Study, packet: Packet, excluded: bool) -> None:
    """The caller holds the study's lock."""
    subject = {"deliverable_id": packet.deliverable_id, "references_of_id": packet.references_of_id}
    Exclusion.objects.filter(study=study, **subject).delete()
    if excluded:
        Exclusion.objects.create(study=study, **subject)
    withdraw_excluded_seats(study)


def withdraw_excluded_seats(study: Study) -> None:
    """Bring the seats in line with the exclusions. Only held, so ungraded, seats are touched."""
    packets = excluded_packets(study)
    excluded = study.comparisons.filter(
        Q(references__in=packets) | Q(candidates__packet__in=packets)
    )
    withdrawn = study.seats.filter(state=Seat.State.WITHDRAWN)
    withdrawn.exclude(comparison__in=excluded).update(state=Seat.State.FREE)
    free = study.seats.filter(state=Seat.State.FREE)
    free.filter(comparison__in=excluded).update(state=Seat.State.WITHDRAWN)
