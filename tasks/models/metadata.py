"""The columns of an imported table that mean nothing to Blindgrade, kept to be exported again.

They can hold an answer or a model's name, so they have no reverse accessor, `tasks.models` does not
hand them out, and an import contract keeps them from grading and generation.
"""

from django.db import models

from tasks.models.deliverables import Deliverable
from tasks.models.task_sets import Task


class TaskMetadata(models.Model):
    """Of a task and not of a version, so that an edited note strands no deliverable."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    cells = models.JSONField()


class DeliverableMetadata(models.Model):
    deliverable = models.OneToOneField(
        Deliverable, models.CASCADE, primary_key=True, related_name="+"
    )
    cells = models.JSONField()
