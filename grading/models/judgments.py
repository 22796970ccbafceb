import secrets

from django.db import models
from django.utils import timezone

from accounts.models import Evidence, Occupation, Person
from grading.models.comparisons import Comparison, Seat
from grading.models.studies import Study


def new_token() -> str:
    return secrets.token_urlsafe(18)


class Grader(models.Model):
    """The pseudonym that judgments refer to, so that they can outlive a person's account."""

    person = models.OneToOneField(Person, models.PROTECT, null=True, related_name="+")

    @property
    def pseudonym(self) -> str:
        return f"grader-{self.pk}"


class Enrollment(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="enrollments")
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="enrollments")
    any_occupation = models.BooleanField(default=False)
    occupations = models.ManyToManyField(Occupation, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "grader"], name="enrolled_once")]


class Assignment(models.Model):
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
    token = models.CharField(max_length=32, unique=True, default=new_token)
    state = models.CharField(max_length=12, choices=State, default=State.ACTIVE)
    exit_reason = models.CharField(max_length=20, choices=Exit, blank=True)
    exposure = models.PositiveIntegerField()
    """1 the first time that this grader is shown the task, in any study."""
    started_at = models.DateTimeField(default=timezone.now)
    last_active_at = models.DateTimeField(default=timezone.now)
    lease_expires_at = models.DateTimeField()
    active_seconds = models.FloatField(default=0)
    draft_verdict = models.CharField(max_length=10, blank=True)
    draft_critique = models.TextField(blank=True)
    draft_revision = models.PositiveIntegerField(default=0)
    displaced_critiques = models.JSONField(default=list)
    """Text that a save from another tab or device would have overwritten."""

    class Meta:
        indexes = [models.Index(fields=["state", "lease_expires_at"], name="leases_by_expiry")]
        constraints = [
            models.UniqueConstraint(fields=["grader", "comparison"], name="comparison_given_once"),
            models.UniqueConstraint(
                fields=["seat"],
                condition=models.Q(state__in=["active", "submitted"]),
                name="seat_given_once",
            ),
        ]


class Judgment(Evidence):
    comparison = models.ForeignKey(Comparison, models.PROTECT, related_name="judgments")
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="judgments")
    assignment = models.OneToOneField(
        Assignment, models.PROTECT, null=True, related_name="judgment"
    )
    ranks = models.JSONField()
    """A rank for each candidate, by position. 1 is best, and equal ranks tie."""
    display_order = models.JSONField()
    critique = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
