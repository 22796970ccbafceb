"""Keeping what a grader has typed."""

from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from grading.models import Assignment
from grading.workspace.leases import LEASE
from grading.workspace.verdicts import VERDICTS

LONGEST_ACTIVE_GAP_SECONDS = 120
_ACTIVITY_FIELDS = ["active_seconds", "last_active_at", "lease_expires_at"]


@dataclass(frozen=True)
class Draft:
    verdict: str
    critique: str
    revision: int | None = None
    """The revision that the page last saw. None from a client that keeps no count."""

    @classmethod
    def from_form(cls, verdict: str, critique: str, revision: str) -> "Draft":
        return cls(
            verdict=verdict if verdict in VERDICTS else "",
            # PostgreSQL cannot store NUL, which text pasted from a PDF sometimes holds.
            critique=critique.replace("\r\n", "\n").replace("\x00", ""),
            revision=int(revision[:9]) if revision.isdecimal() else None,
        )


@transaction.atomic
def save_draft(*, assignment: Assignment, draft: Draft) -> Assignment:
    """Save in any state: a draft that comes too late to count is still an hour's work."""
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if _would_overwrite_unseen_text(current, draft):
        current.displaced_critiques.append(current.draft_critique)
    current.draft_verdict, current.draft_critique = draft.verdict, draft.critique
    current.draft_revision += 1
    _count_activity(current)
    current.save(
        update_fields=[
            "draft_verdict",
            "draft_critique",
            "draft_revision",
            "displaced_critiques",
            *_ACTIVITY_FIELDS,
        ]
    )
    return current


@transaction.atomic
def set_aside(*, assignment: Assignment, critique: str) -> None:
    """Keep a browser's unsent text beside the newer draft that was saved from elsewhere."""
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if critique not in current.displaced_critiques:
        current.displaced_critiques.append(critique)
        current.save(update_fields=["displaced_critiques"])


@transaction.atomic
def note_activity(*, assignment: Assignment) -> None:
    current = Assignment.objects.select_for_update().get(pk=assignment.pk)
    _count_activity(current)
    current.save(update_fields=_ACTIVITY_FIELDS)


def _would_overwrite_unseen_text(current: Assignment, draft: Draft) -> bool:
    stored = current.draft_critique
    return (
        draft.revision != current.draft_revision
        and stored.strip() not in draft.critique
        and stored not in current.displaced_critiques
    )


def _count_activity(assignment: Assignment) -> None:
    if assignment.state != Assignment.State.ACTIVE:
        return
    now = timezone.now()
    gap = (now - assignment.last_active_at).total_seconds()
    if gap <= LONGEST_ACTIVE_GAP_SECONDS:
        assignment.active_seconds += gap
    assignment.last_active_at = now
    assignment.lease_expires_at = now + LEASE
