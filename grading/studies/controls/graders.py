"""What each of a study's graders has done, holds and has handed back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from django.db.models import QuerySet
from django.utils import timezone

from grading.models import Assignment, Enrollment, Study
from grading.studies.controls.access import name_of
from grading.workspace.eligibility import is_barred

_TASK_ID = "comparison__version__task__external_id"
_OCCUPATION = "comparison__version__occupation__title"


@dataclass(frozen=True)
class GraderRow:
    id: int
    name: str
    pseudonym: str
    standing: str
    """Why they get no more pairs, in a word or two. Empty if they may."""
    graded: int
    quota: int | None
    in_hand: int
    handed_back: int
    median_minutes: int | None
    """Of active time on a judgment."""
    last_active_at: datetime | None


@dataclass(frozen=True)
class PairInHand:
    id: int
    grader_id: int
    grader: str
    task_id: str
    occupation: str
    started_at: datetime
    last_active_at: datetime
    active_minutes: int
    is_overdue: bool


@dataclass(frozen=True)
class Exit:
    id: int
    grader: str
    task_id: str
    occupation: str
    reason: str
    details: str
    wont_open: bool


def enrollments_of(study: Study) -> list[Enrollment]:
    enrollments = study.enrollments.select_related("grader__person").prefetch_related("occupations")
    return sorted(enrollments, key=lambda one: name_of(one).casefold())


def grader_rows(
    study: Study, enrollments: Sequence[Enrollment], in_hand: Sequence[PairInHand]
) -> list[GraderRow]:
    seconds, handed_back = defaultdict(list), Counter[int]()
    last_active: dict[int, datetime] = {}
    columns = ("grader", "state", "active_seconds", "last_active_at")
    for grader, state, active, at in _in(study).order_by("last_active_at").values_list(*columns):
        last_active[grader] = at
        handed_back[grader] += state == Assignment.State.HANDED_BACK
        if state == Assignment.State.SUBMITTED:
            seconds[grader].append(active)
    held = Counter(pair.grader_id for pair in in_hand)
    rows = []
    for one in enrollments:
        times = seconds[one.grader_id]
        rows.append(
            GraderRow(
                id=one.grader_id,
                name=name_of(one),
                pseudonym=one.grader.pseudonym,
                standing=_standing(one, graded=len(times)),
                graded=len(times),
                quota=one.quota_in_force,
                in_hand=held[one.grader_id],
                handed_back=handed_back[one.grader_id],
                median_minutes=round(median(times) / 60) if times else None,
                last_active_at=last_active.get(one.grader_id),
            )
        )
    return rows


def pairs_in_hand(study: Study, enrollments: Sequence[Enrollment]) -> list[PairInHand]:
    """The longest held first. A locked study has none."""
    if study.state != Study.State.OPEN:
        return []
    names, now = _names(enrollments), timezone.now()
    held = _in(study).filter(~is_barred(), state=Assignment.State.ACTIVE, seat__is_withdrawn=False)
    times = ("started_at", "last_active_at", "active_seconds", "lease_expires_at")
    return [
        PairInHand(
            id=row["pk"],
            grader_id=row["grader"],
            grader=names[row["grader"]],
            task_id=row[_TASK_ID],
            occupation=row[_OCCUPATION] or "",
            started_at=row["started_at"],
            last_active_at=row["last_active_at"],
            active_minutes=round(row["active_seconds"] / 60),
            is_overdue=row["lease_expires_at"] < now and not study.is_paused,
        )
        for row in held.order_by("started_at").values("pk", "grader", _TASK_ID, _OCCUPATION, *times)
    ]


def exits_from(study: Study, enrollments: Sequence[Enrollment]) -> list[Exit]:
    """The latest first."""
    names = _names(enrollments)
    exits = _in(study).filter(state=Assignment.State.HANDED_BACK).order_by("-last_active_at")
    return [
        Exit(
            id=pk,
            grader=names[grader],
            task_id=task_id,
            occupation=occupation or "",
            reason=Assignment.Exit(reason).label,
            details=details,
            wont_open=reason == Assignment.Exit.WONT_OPEN,
        )
        for pk, grader, task_id, occupation, reason, details in exits.values_list(
            "pk", "grader", _TASK_ID, _OCCUPATION, "exit_reason", "exit_details"
        )
    ]


def _in(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(comparison__study=study)


def _names(enrollments: Sequence[Enrollment]) -> dict[int, str]:
    # Someone can enroll and take a pair between two of the page's queries.
    return defaultdict(lambda: "a new grader", {one.grader_id: name_of(one) for one in enrollments})


def _standing(enrollment: Enrollment, *, graded: int) -> str:
    person, quota = enrollment.grader.person, enrollment.quota_in_force
    if enrollment.is_excluded:
        return "excluded"
    if person is None or person.erased_at:
        return "erased"
    if not person.is_active:
        return "deactivated"
    return "quota reached" if quota is not None and graded >= quota else ""
