from django.db import models

from accounts.models import Evidence, Occupation
from grading.models.studies import Study
from tasks.models import Deliverable, Packet, Preparation, Rendition, TaskVersion


class Comparison(Evidence):
    study = models.ForeignKey(Study, models.PROTECT, related_name="comparisons")
    version = models.ForeignKey(TaskVersion, models.PROTECT, related_name="+")
    references = models.ForeignKey(Packet, models.PROTECT, null=True, related_name="+")


class Candidate(Evidence):
    comparison = models.ForeignKey(Comparison, models.PROTECT, related_name="candidates")
    position = models.PositiveSmallIntegerField()
    """Drawn at random, so that it says nothing of the origin."""
    deliverable = models.ForeignKey(Deliverable, models.PROTECT, related_name="+")
    packet = models.ForeignKey(Packet, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["comparison", "position"], name="candidate_once"),
            models.UniqueConstraint(fields=["comparison", "deliverable"], name="deliverable_once"),
        ]


class Substitute(Evidence):
    """What one study shows for a file that could not be prepared, even if it later is."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="substitutes")
    preparation = models.ForeignKey(Preparation, models.PROTECT, related_name="+")
    rendition = models.ForeignKey(Rendition, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "preparation"], name="substitute_once")
        ]


class Withheld(models.Model):
    """Nobody is given a new pair with this packet in it. The reason is on the unblinded side."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="+")
    packet = models.ForeignKey(Packet, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "packet"], name="withheld_once")]


class Seat(models.Model):
    """One wanted judgment."""

    class State(models.TextChoices):
        FREE = "free"
        TAKEN = "taken"
        FILLED = "filled"

    study = models.ForeignKey(Study, models.PROTECT, related_name="seats", db_index=False)
    """The comparison's own, repeated here for the index below."""
    comparison = models.ForeignKey(Comparison, models.PROTECT, related_name="seats")
    occupation = models.ForeignKey(
        Occupation, models.PROTECT, null=True, related_name="+", db_index=False
    )
    """The task's own, repeated here so that each occupation has a queue."""
    number = models.PositiveSmallIntegerField()
    display_order = models.JSONField()
    """The candidates' positions, in the order shown: A first."""
    priority = models.FloatField()
    """The lowest is served first."""
    state = models.CharField(max_length=10, choices=State, default=State.FREE)
    is_withdrawn = models.BooleanField(default=False)
    """Its comparison is excluded. Apart from the state, so that undoing that restores all."""
    replaces = models.OneToOneField("self", models.PROTECT, null=True, related_name="replacement")
    """A seat whose judgment was excluded with its grader."""
    is_spare = models.BooleanField(default=False)
    """A replacement that is no longer needed, or a seat outside the study's random sample. Only
    someone who has begun it can still fill it."""

    class Meta:
        indexes = [
            models.Index(fields=["study", "state", "priority"], name="next_seat"),
            # These two leave out the seats that are never given, which would pile up at the head.
            models.Index(
                fields=["study", "state", "priority"],
                condition=models.Q(is_withdrawn=False, is_spare=False),
                name="next_seat_in_study",
            ),
            models.Index(
                fields=["study", "state", "occupation", "priority"],
                condition=models.Q(is_withdrawn=False, is_spare=False),
                name="next_seat_in_occupation",
            ),
        ]
        constraints = [models.UniqueConstraint(fields=["comparison", "number"], name="seat_once")]
