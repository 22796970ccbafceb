"""No import deletes a row that others point to. One that a later release lacks is not current."""

from django.db import models
from django.utils import timezone

from accounts.models import Occupation
from tasks.models import Task

CODE_LENGTH = 30


class OnetOccupation(models.Model):
    code = models.CharField(max_length=CODE_LENGTH, unique=True)
    """Such as 13-2011.00."""
    title = models.TextField(blank=True)
    """Empty if its tasks were imported and the list of occupations was not."""
    description = models.TextField(blank=True)
    is_current = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.title or self.code


class OnetTask(models.Model):
    number = models.PositiveIntegerField(unique=True)
    """O*NET's Task ID."""
    occupation = models.ForeignKey(OnetOccupation, models.PROTECT, related_name="tasks")
    statement = models.TextField()
    is_core = models.BooleanField(default=False)
    is_current = models.BooleanField(default=True)


class Activity(models.Model):
    """Work that many occupations share. Its files come in any order, so it refers by code."""

    class Level(models.TextChoices):
        GENERALIZED = "generalized"
        INTERMEDIATE = "intermediate"
        DETAILED = "detailed"

    level = models.CharField(max_length=20, choices=Level)
    code = models.CharField(max_length=CODE_LENGTH)
    title = models.TextField()
    parent_code = models.CharField(max_length=CODE_LENGTH, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["level", "code"], name="activity_once")]


class TaskActivity(models.Model):
    """An O*NET task involves a detailed activity."""

    task_number = models.PositiveIntegerField()
    activity_code = models.CharField(max_length=CODE_LENGTH)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["task_number", "activity_code"], name="task_activity_once"
            )
        ]


class Wage(models.Model):
    """A row of BLS's national estimates, in dollars. What BLS withholds is null, never zero."""

    class Level(models.TextChoices):
        TOTAL = "total"
        MAJOR = "major"
        MINOR = "minor"
        BROAD = "broad"
        DETAILED = "detailed"

    soc_code = models.CharField(max_length=CODE_LENGTH, unique=True)
    """Such as 13-2011."""
    title = models.TextField()
    level = models.CharField(max_length=10, choices=Level)
    """The finest, where BLS lists a code at two levels."""
    employment = models.PositiveBigIntegerField(null=True)
    mean_annual = models.FloatField(null=True)
    median_hourly = models.FloatField(null=True)
    median_annual = models.FloatField(null=True)
    """All that there is where hours are irregular, as most teachers' are."""
    median_is_top_coded = models.BooleanField(default=False)
    """The median is null because it is above the highest that BLS publishes."""
    is_current = models.BooleanField(default=True)


class ImportedFile(models.Model):
    """The latest of each kind."""

    kind = models.CharField(max_length=30, unique=True)
    name = models.TextField()
    release = models.TextField(blank=True)
    """Such as "30.1" or "May 2024". Empty if the files did not say."""
    sha256 = models.CharField(max_length=64)
    rows = models.PositiveIntegerField()
    imported_at = models.DateTimeField(default=timezone.now)


class Tie(models.Model):
    """A task is an instance of an O*NET task. It holds for all the task's versions."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    onet_task = models.ForeignKey(OnetTask, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "onet_task"], name="tie_once")]


class Meaning(models.Model):
    """Which published occupation a title stands for, by an administrator's word, in every set."""

    occupation = models.OneToOneField(Occupation, models.CASCADE, related_name="+")
    code = models.CharField(max_length=CODE_LENGTH)
    """O*NET's or BLS's."""
