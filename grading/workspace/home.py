"""What a grader's home page says."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils.safestring import SafeString, mark_safe

from accounts.models import Person
from blindgrade.documents import markdown_to_html
from grading.models import Assignment, Enrollment, Judgment, Seat, Study
from grading.models.readiness import seat_is_ready
from grading.workspace import leases


@dataclass(frozen=True)
class Home:
    graded: int
    token_in_hand: str
    last_was_withdrawn: bool
    available: int
    more_to_come: bool
    """Some pairs are being prepared, or a study is yet to open."""
    instructions: tuple[SafeString, ...]
    unfinished_tokens: tuple[str, ...]
    """Pairs that closed with a draft in them."""
    synthetic: bool


def home_of(person: Person) -> Home:
    enrollments = leases.open_enrollments(person)
    available = waiting = 0
    for enrollment in enrollments:
        seats = leases.seats_open_to(person, enrollment, repeats=True).filter(
            Q(state=Seat.State.FREE) | Q(pk__in=leases.overdue_assignments().values("seat"))
        )
        unit = "comparison__version__task" if enrollment.study.strict else "comparison"
        ready = seats.filter(seat_is_ready(enrollment.study_id))
        available += ready.values(unit).distinct().count()
        waiting += not available and seats.exists()
    everywhere = Enrollment.objects.filter(grader__person=person)
    in_hand = leases.assignment_in_hand(person)
    unfinished = (
        Assignment.objects.filter(grader__person=person)
        .filter(
            Q(state=Assignment.State.LAPSED)
            | Q(state=Assignment.State.ACTIVE, seat__study__state=Study.State.LOCKED)
            | Q(state=Assignment.State.ACTIVE, seat__is_withdrawn=True)
        )
        .exclude(draft_critique="")
    )
    instructions = dict.fromkeys(enrollment.study.instructions for enrollment in enrollments)
    return Home(
        graded=Judgment.standing().filter(grader__person=person).count(),
        token_in_hand=in_hand.token if in_hand else "",
        last_was_withdrawn=leases.last_pair_was_withdrawn(person),
        available=available,
        more_to_come=bool(waiting) or everywhere.filter(study__state=Study.State.DRAFT).exists(),
        instructions=tuple(mark_safe(markdown_to_html(text)) for text in instructions if text),
        unfinished_tokens=tuple(unfinished.order_by("pk").values_list("token", flat=True)),
        synthetic=everywhere.filter(study__task_set__synthetic=True).exists(),
    )
