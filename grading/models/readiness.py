from django.db.models import Exists, OuterRef, Q

from grading.models.comparisons import Candidate
from tasks.packets.assembly import has_unprepared_file


def is_prepared(comparison: str = "") -> Q:
    """A condition on comparisons, or on rows with this field: every file in it can be shown."""
    unprepared_candidates = Candidate.objects.filter(
        has_unprepared_file("packet"), comparison=OuterRef(comparison or "pk")
    )
    references = f"{comparison}__references" if comparison else "references"
    return ~Q(Exists(unprepared_candidates)) & ~Q(has_unprepared_file(references))
