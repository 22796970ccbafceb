from django.db.models import Exists, OuterRef, Q, QuerySet

from grading.models.comparisons import Candidate, Substitute, Withheld
from tasks.models import PacketFile


def unprepared_files(study_id: int) -> QuerySet[PacketFile]:
    """Files, in any packet, for which this study has nothing to show."""
    substituted = Substitute.objects.filter(study_id=study_id).values("preparation")
    return PacketFile.objects.filter(preparation__rendition=None).exclude(
        preparation__in=substituted
    )


def seat_is_ready(study_id: int) -> Q:
    """A condition on the study's seats: every file of the comparison can and may be shown."""

    def lacks_a_file(packet: str) -> Exists:
        return Exists(unprepared_files(study_id).filter(packet=OuterRef(packet)))

    withheld = Exists(Withheld.objects.filter(study_id=study_id, packet=OuterRef("packet")))
    unready = Candidate.objects.filter(
        lacks_a_file("packet") | withheld, comparison=OuterRef("comparison")
    )
    return ~Q(Exists(unready)) & ~Q(lacks_a_file("comparison__references"))
