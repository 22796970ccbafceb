from django.db import models
from django.utils import timezone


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
    error = models.TextField(blank=True)
    """Why it failed, or is paused."""
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "id"], name="job_by_state"),
            models.Index(fields=["state", "lane", "throttle", "id"], name="job_by_lane"),
        ]


class Worker(models.Model):
    """A sign of life from a worker, so that pages and commands know whether one is up."""

    name = models.CharField(max_length=300, unique=True)
    lane = models.CharField(max_length=10, choices=Lane, default=Lane.FILES)
    why_no_sandbox = models.TextField(blank=True)
    """What keeps it from running a model's commands."""
    seen_at = models.DateTimeField()
