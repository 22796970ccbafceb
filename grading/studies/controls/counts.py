"""How many judgments a study wants and has. Every page that says so asks here."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from grading.models import Assignment, Seat, Study
from grading.workspace.eligibility import abandoned_assignments


@dataclass(frozen=True)
class SeatCounts:
    wanted: int = 0
    """Without excluded comparisons. A replacement counts in place of the seat that it replaces."""
    filled: int = 0
    in_hand: int = 0
    excluded: int = 0
    """Judgments of excluded graders. They are in none of the counts above."""
    judged: int = 0
    """Every judgment given, whether it counts or not."""

    @property
    def left(self) -> int:
        return self.wanted - self.filled

    @property
    def free(self) -> int:
        return self.left - self.in_hand

    def __add__(self, other: "SeatCounts") -> "SeatCounts":
        return SeatCounts(
            self.wanted + other.wanted,
            self.filled + other.filled,
            self.in_hand + other.in_hand,
            self.excluded + other.excluded,
            self.judged + other.judged,
        )


def seat_counts(study: Study) -> SeatCounts:
    """All zero for a draft, which has no seats yet."""
    return seat_counts_by_study([study])[study.pk]


def seat_counts_by_study(studies: Iterable[Study]) -> dict[int, SeatCounts]:
    """By the study's id, in one query."""
    ids = [study.pk for study in studies]
    return dict.fromkeys(ids, SeatCounts()) | _count(Seat.objects.filter(study__in=ids), "study")


def seat_counts_by_comparison(study: Study) -> dict[int, SeatCounts]:
    return _count(Seat.objects.filter(study=study), "comparison")


def is_void() -> Q:
    """A condition on seats: filled by a grader who is excluded from the study."""
    by_excluded = Assignment.objects.filter(
        state=Assignment.State.SUBMITTED,
        seat=OuterRef("pk"),
        grader__enrollments__study=OuterRef("study"),
        grader__enrollments__exclusion_reason__gt="",
    )
    return Q(Exists(by_excluded), state=Seat.State.FILLED)


def _count(seats: QuerySet[Seat], by: str) -> dict[int, SeatCounts]:
    judged, included = Q(state=Seat.State.FILLED), Q(is_withdrawn=False)
    in_hand = Q(state=Seat.State.TAKEN) & ~Q(pk__in=abandoned_assignments().values("seat"))
    # Once the study is locked, a spare seat in hand can never be filled.
    may_be_filled = Q(is_spare=False) | (in_hand & Q(study__state=Study.State.OPEN))
    rows = seats.values_list(by).annotate(
        wanted=Count("pk", filter=included & (may_be_filled | judged)),
        filled=Count("pk", filter=included & judged),
        in_hand=Count("pk", filter=included & in_hand),
        void=Count("pk", filter=included & is_void()),
        judged=Count("pk", filter=judged),
    )
    return {
        key: SeatCounts(wanted - void, filled - void, held, void, given)
        for key, wanted, filled, held, void, given in rows
    }
