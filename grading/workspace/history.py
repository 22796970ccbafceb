"""A grader's own pairs, listed as blind as they saw them."""

import re
from dataclasses import dataclass
from datetime import datetime

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.db.models.functions import Left
from django.urls import reverse
from django.utils.text import Truncator

from accounts.models import Person
from grading.models import Assignment, Judgment, Study
from grading.workspace.answers import ranks_in_words
from grading.workspace.eligibility import is_barred

PAGE_SIZE = 10
_MARKDOWN = re.compile(r"^\s*(#+|[-*>])\s|\*\*|`", re.MULTILINE)


@dataclass(frozen=True)
class Listed:
    url: str
    occupation: str
    request: str
    """Its first words."""


@dataclass(frozen=True)
class Judged:
    pair: Listed
    at: datetime
    verdict: str
    is_corrected: bool
    can_correct: bool


@dataclass(frozen=True)
class History:
    total: int
    judged: tuple[Judged, ...]
    """One page of them, newest first."""
    page: int
    pages: int


def history_of(person: Person, page: str = "") -> History:
    judgments = Judgment.standing().filter(grader__person=person).exclude(assignment=None)
    columns = ("assignment", "ranks", "display_order", "created_at", "supersedes")
    paginator = Paginator(judgments.only(*columns).order_by("-created_at", "-pk"), PAGE_SIZE)
    shown = paginator.get_page(page)
    own = Assignment.objects.filter(pk__in=[judgment.assignment_id for judgment in shown])
    pairs = listed(own)
    still_open = set(correctable(own).values_list("pk", flat=True))
    judged = tuple(
        Judged(
            pair=pairs[judgment.assignment_id or 0],
            at=judgment.created_at,
            verdict=ranks_in_words(judgment.ranks, judgment.display_order),
            is_corrected=judgment.supersedes_id is not None,
            can_correct=judgment.assignment_id in still_open,
        )
        for judgment in shown
    )
    return History(paginator.count, judged, shown.number, paginator.num_pages)


def correctable(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those for which `stages.why_final` finds nothing."""
    return assignments.filter(
        Q(state=Assignment.State.SUBMITTED, seat__study__state=Study.State.OPEN, guess=None),
        ~is_barred(),
    )


def listed(assignments: QuerySet[Assignment]) -> dict[int, Listed]:
    """By the assignment's id, oldest first."""
    rows = assignments.order_by("pk").values_list(
        "pk",
        "token",
        "comparison__version__occupation__title",
        Left("comparison__version__prompt", 400),
    )
    return {
        pk: Listed(
            url=reverse("pair", args=[token]),
            occupation=occupation or "",
            request=_first_words(prompt),
        )
        for pk, token, occupation, prompt in rows
    }


def _first_words(prompt: str) -> str:
    words = Truncator(_MARKDOWN.sub("", prompt)).words(18)
    # Some languages put no spaces between words.
    return Truncator(words).chars(160)
