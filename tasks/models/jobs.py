from django.db import models
from django.utils import timezone


class Job(models.Model):
    """A unit of background work. This row is the truth; a Celery message carries only its id."""

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=40)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    follows = models.ManyToManyField("self", symmetrical=False, related_name="followers")
    """A waiting job is queued once each of these has ended, done or failed."""
    attempts = models.PositiveIntegerField(default=0)
    attempt_token = models.CharField(max_length=32, blank=True)
    """Only the holder of the current token may write the job's result."""
    heartbeat_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "id"], name="job_by_state")]


class Worker(models.Model):
    """A sign of life from a worker, so that pages and commands know whether one is up."""

    name = models.CharField(max_length=300, unique=True)
    seen_at = models.DateTimeField()
