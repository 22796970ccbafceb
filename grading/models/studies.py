import secrets

from django.db import models
from django.utils import timezone

from accounts.names import NAME_LENGTH
from tasks.models import TaskSet


def new_seed() -> int:
    return secrets.randbits(63)


class Study(models.Model):
    """A study's options. Its systems are in `grading.studies`, out of the workspace's reach."""

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        LOCKED = "locked"

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    """For administrators only, since it often names the systems."""
    task_set = models.ForeignKey(TaskSet, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    instructions = models.TextField(blank=True)
    graders_per_comparison = models.PositiveSmallIntegerField(default=3)
    allow_downloads = models.BooleanField(default=True)
    show_closing_text = models.BooleanField(default=False)
    strict = models.BooleanField(default=False)
    """Nobody is given a task that they have seen before."""
    hold_flagged = models.BooleanField(default=False)
    """A deliverable is withheld until it is scanned and, if it has tells, accepted."""
    seed = models.BigIntegerField(default=new_seed)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True)
    locked_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(graders_per_comparison__gte=1), name="at_least_one_grader"
            )
        ]

    def __str__(self) -> str:
        return self.name
