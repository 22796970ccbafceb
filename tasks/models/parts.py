"""A set's public and private parts. Graders are never told which part a task is in."""

from django.db import models
from django.utils import timezone

from tasks.models.task_sets import Task, TaskSet


class Split(models.Model):
    """A set that has one is split. Whoever changes or exports its parts holds this row."""

    task_set = models.OneToOneField(TaskSet, models.PROTECT, related_name="+")
    seed = models.BigIntegerField(null=True)
    """Of the latest draw."""


class Placement(models.Model):
    """A task of a split set that has none, such as one added later, is private."""

    task = models.OneToOneField(Task, models.PROTECT, primary_key=True, related_name="+")
    is_public = models.BooleanField()
    is_drawn = models.BooleanField()
    """False once it has been placed by hand."""


class PublicExport(models.Model):
    """A download of a public part. It outlives its set, since what was published stays so."""

    name = models.TextField()
    tasks = models.PositiveIntegerField()
    exported_at = models.DateTimeField(default=timezone.now)


class ExportedTask(models.Model):
    """By identity, so that it holds for a copy in another set, and for one imported again."""

    export = models.ForeignKey(PublicExport, models.CASCADE, related_name="+")
    identity = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["identity", "export"], name="exported_once")]
