import secrets
from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone

from grading.models.comparisons import Comparison, Seat
from grading.models.graders import Grader

if TYPE_CHECKING:
    from grading.models.judgments import Judgment


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Worksheet(models.Model):
    """What a grader has chosen and typed on one grading page, and the time that it took."""

    token = models.CharField(max_length=32, unique=True, default=new_token)
    started_at = models.DateTimeField(default=timezone.now)
    last_active_at = models.DateTimeField(default=timezone.now)
    active_seconds = models.FloatField(default=0)
    draft_verdict = models.CharField(max_length=10, blank=True)
    draft_critique = models.TextField(blank=True)
    draft_answers = models.JSONField(default=dict)
    """The form's other controls, by name."""
    draft_revision = models.PositiveIntegerField(default=0)
    displaced_critiques = models.JSONField(default=list)
    """Text that a save from another tab or device would have overwritten."""

    class Meta:
        abstract = True


class Assignment(Worksheet):
    """A seat in one grader's hands."""

    class State(models.TextChoices):
        ACTIVE = "active"
        SUBMITTED = "submitted"
        HANDED_BACK = "handed-back"
        LAPSED = "lapsed"

    class Exit(models.TextChoices):
        WONT_OPEN = "wont-open", "A file won’t open"
        NOT_MY_FIELD = "not-my-field", "This is not my field"
        CONFLICT = "conflict", "I have a conflict of interest"
        RECOGNIZED = "recognized", "I can tell who made this"

    seat = models.ForeignKey(Seat, models.PROTECT, related_name="assignments")
    comparison = models.ForeignKey(Comparison, models.PROTECT, related_name="assignments")
    """The seat's own, repeated here for the constraint below."""
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="assignments")
    task_identity = models.CharField(max_length=64)
    """The task's own, repeated here so that "has this grader seen it?" is one look in an index."""
    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    exit_reason = models.CharField(max_length=20, choices=Exit, blank=True)
    exit_details = models.TextField(blank=True)
    exposure = models.PositiveIntegerField()
    """1 the first time that this grader is shown the task, in any study."""
    lease_expires_at = models.DateTimeField()
    correcting = models.PositiveIntegerField(default=0)
    """Which version of the judgment the draft is a correction of, from 1. Otherwise 0."""

    class Meta:
        indexes = [
            models.Index(fields=["state", "lease_expires_at"], name="leases_by_expiry"),
            # With these, no step reads through a grader's history.
            models.Index(fields=["grader", "state"], name="own_by_state"),
            models.Index(fields=["grader", "last_active_at"], name="own_by_last_sign"),
            models.Index(fields=["grader", "task_identity"], name="own_by_task"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["grader", "comparison"], name="comparison_given_once"),
            models.UniqueConstraint(
                fields=["seat"],
                condition=models.Q(state__in=["active", "submitted"]),
                name="seat_given_once",
            ),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and not self.task_identity:
            self.task_identity = self.comparison.version.task.identity
        super().save(*args, **kwargs)

    @property
    def judgment(self) -> "Judgment":
        """The version that stands."""
        return self.judgments.get(correction=None)
