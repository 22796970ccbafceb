from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone

from blindgrade.agent.cleaning import storable

if TYPE_CHECKING:
    _Text = models.TextField[str, str]
else:
    _Text = models.TextField


class Cause(_Text):
    """Text that can quote a file or a server, cleaned of what PostgreSQL would refuse."""

    def get_prep_value(self, value: Any) -> Any:
        value = super().get_prep_value(value)
        return storable(value) if isinstance(value, str) else value

    def deconstruct(self) -> Any:
        name, _, args, kwargs = super().deconstruct()
        return name, "django.db.models.TextField", args, kwargs  # the column is the same


class Lane(models.TextChoices):
    """Each has a queue and processes of its own, so that neither can starve the other."""

    FILES = "files"
    MODELS = "models"


class Throttle(models.Model):
    """How many of its jobs may run at once, over all workers."""

    name = models.TextField(unique=True)
    limit = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(limit__gte=1), name="throttle_lets_one_run")
        ]


class Job(models.Model):
    """A unit of background work. This row is the truth; a Celery message carries only its id."""

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        PAUSED = "paused"

    kind = models.CharField(max_length=40)
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.FILES)
    throttle = models.ForeignKey(Throttle, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    follows = models.ManyToManyField("self", symmetrical=False, related_name="followers")
    """A waiting job is queued once each of these has ended, done or failed."""
    not_before = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    attempt_token = models.CharField(max_length=32, blank=True)
    """Only the holder of the current token may write the job's result."""
    is_interrupted = models.BooleanField(default=False)
    """Asks the running attempt to stop at once."""
    heartbeat_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    error = Cause(blank=True)
    """Why it failed, is paused, or was last put off."""
    created_at = models.DateTimeField(default=timezone.now)
    queued_at = models.DateTimeField(null=True)
    """When it last joined the queue, if that was not when it was made."""
    started_at = models.DateTimeField(null=True)
    """Of the latest attempt."""
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "id"], name="job_by_state"),
            models.Index(fields=["state", "lane", "throttle", "id"], name="job_by_lane"),
            models.Index(fields=["finished_at"], name="job_by_end"),
        ]


class Worker(models.Model):
    """A sign of life from a worker, so that pages and commands know whether one is up."""

    name = models.CharField(max_length=300, unique=True)
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.FILES)
    why_no_sandbox = models.TextField(blank=True)
    """What keeps it from running a model's commands."""
    seen_at = models.DateTimeField()
