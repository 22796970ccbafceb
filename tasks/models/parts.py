"""A set's public and private parts. Graders are never told which part a task is in."""

from django.db import models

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
    """False once it has been moved by hand."""
    exported_at = models.DateTimeField(null=True)
    """When it was first exported as public. Moving it does not undo that."""
