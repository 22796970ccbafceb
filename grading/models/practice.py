"""Practice has rows of its own, so that no query for results can meet it."""

from django.db import models

from grading.models.assignments import Worksheet
from grading.models.graders import Grader
from grading.models.studies import Study
from tasks.models import Packet, TaskVersion


class PracticePair(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="practice_pairs")
    version = models.ForeignKey(TaskVersion, models.PROTECT, related_name="+")
    references = models.ForeignKey(Packet, models.PROTECT, related_name="+")
    first = models.ForeignKey(Packet, models.PROTECT, related_name="+")
    second = models.ForeignKey(Packet, models.PROTECT, related_name="+")
    """Every grader gets the same A and B, so that the feedback can name them."""
    expected_verdict = models.CharField(max_length=10, blank=True)
    feedback = models.TextField(blank=True)
    is_offered = models.BooleanField(default=False)


class PracticeAttempt(Worksheet):
    pair = models.ForeignKey(PracticePair, models.PROTECT, related_name="attempts")
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="practice_attempts")
    verdict = models.CharField(max_length=10, blank=True)
    """Empty while it is in hand, and if it was skipped."""
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair", "grader"], name="practised_once")]
