"""Telling the blind side which packets to keep from graders, without telling it why."""

from collections.abc import Collection

from django.db import transaction

from grading.models import Candidate, Study, Withheld
from grading.studies.blinding.standing import UNDECIDED, Status, standings_in


def withhold(study: Study, *, packet_ids: Collection[int] | None = None) -> None:
    """Bring all of a study's packets, or some, in line. The caller holds the study's lock."""
    if not study.hold_flagged:
        return
    candidates = Candidate.objects.filter(comparison__study=study)
    rows = Withheld.objects.filter(study=study)
    if packet_ids is not None:
        candidates = candidates.filter(packet__in=packet_ids)
        rows = rows.filter(packet__in=packet_ids)
    packets = dict(candidates.values_list("deliverable", "packet"))
    standings = standings_in(study, packets)
    rows.delete()
    Withheld.objects.bulk_create(
        Withheld(study=study, packet_id=packet)
        for deliverable, packet in packets.items()
        if packet and standings[deliverable].status in (*UNDECIDED, Status.PENDING)
    )


@transaction.atomic
def withhold_in_open_studies(*, packet_ids: Collection[int] | None = None) -> None:
    """Call in the transaction in which a scan ends or starts again, holding no study's lock.

    Rows are locked in one order everywhere: jobs by id, studies by id, an assignment, seats.
    """
    # Drafts are locked too, so that one that is opening now cannot miss the change.
    holding = Study.objects.filter(hold_flagged=True).exclude(state=Study.State.LOCKED)
    for study in holding.select_for_update(no_key=True).order_by("pk"):
        if study.state == Study.State.OPEN:
            withhold(study, packet_ids=packet_ids)
