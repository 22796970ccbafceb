"""What a grader's home page says."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet, Sum
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from accounts.models import Person
from grading.models import Assignment, Enrollment, PracticeAttempt, Study
from grading.workspace import leases
from grading.workspace.eligibility import is_barred
from grading.workspace.history import History, Listed, correctable, history_of, listed
from grading.workspace.nouns import noun_in
from grading.workspace.practice.attempts import Practice, practice_of
from tasks.packets.typed_lists import request_to_html


@dataclass(frozen=True)
class InHand:
    pair: Listed
    held_until: datetime
    time_left: str
    """In words. Empty once it is overdue, when it may go to someone else."""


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
    in_hand: InHand | None = None
    prospects: leases.Prospects | None = None
    practice: Practice | None = None
    all_locked: bool = False
    active_time: str = ""
    kept_drafts: tuple[Listed, ...] = ()
    open_corrections: tuple[Listed, ...] = ()
    guesses_owed: tuple[Listed, ...] = ()
    history: History | None = None
    noun: str = "pair"


def home_of(person: Person, *, page: str = "") -> Home:
    enrollments = Enrollment.objects.filter(grader__person=person).select_related("study__task_set")
    studies = [one.study for one in enrollments.order_by("study__opened_at", "study")]
    instructions = dict.fromkeys(
        study.instructions for study in studies if study.state == Study.State.OPEN
    )
    own = Assignment.objects.filter(grader__person=person)
    in_hand = leases.assignment_in_hand(person)
    prospects = leases.prospects_of(person)
    history = history_of(person, page)
    kept = _with_kept_drafts(own)
    still_open = correctable(own)
    return Home(
        graded=history.total,
        token_in_hand=in_hand.token if in_hand else "",
        last_was_withdrawn=leases.last_pair_was_withdrawn(person),
        available=prospects.available,
        more_to_come=prospects.more_to_come,
        instructions=tuple(mark_safe(request_to_html(text)) for text in instructions if text),
        unfinished_tokens=tuple(kept.order_by("pk").values_list("token", flat=True)),
        synthetic=any(study.task_set.synthetic for study in studies),
        in_hand=_in_hand(in_hand) if in_hand else None,
        prospects=prospects,
        practice=practice_of(person),
        all_locked={study.state for study in studies} == {Study.State.LOCKED},
        active_time=duration_in_words(_active_seconds(person)),
        kept_drafts=tuple(listed(kept).values()),
        open_corrections=tuple(listed(still_open.exclude(correcting=0)).values()),
        guesses_owed=tuple(
            listed(still_open.filter(correcting=0, seat__study__ask_guess=True)).values()
        ),
        history=history,
        noun=noun_in(studies),
    )


def duration_in_words(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return f"{minutes} min"
    return f"{hours} h {minutes} min" if minutes else f"{hours} h"


def _in_hand(assignment: Assignment) -> InHand:
    left = (assignment.lease_expires_at - timezone.now()).total_seconds()
    return InHand(
        pair=listed(Assignment.objects.filter(pk=assignment.pk))[assignment.pk],
        held_until=assignment.lease_expires_at,
        time_left=duration_in_words(max(left, 60)) if left > 0 else "",
    )


def _with_kept_drafts(own: QuerySet[Assignment]) -> QuerySet[Assignment]:
    stopped = Q(seat__study__state=Study.State.LOCKED) | Q(seat__is_withdrawn=True) | is_barred()
    closed = Q(state=Assignment.State.LAPSED) | (Q(state=Assignment.State.ACTIVE) & stopped)
    return own.filter(closed).exclude(draft_critique="", draft_verdict="", draft_answers={})


def _active_seconds(person: Person) -> float:
    totals = (
        kind.objects.filter(grader__person=person).aggregate(all=Sum("active_seconds", default=0))
        for kind in (Assignment, PracticeAttempt)
    )
    return float(sum(total["all"] for total in totals))
