from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Evidence, Occupation, Person
from accounts.names import NAME_LENGTH
from tasks.inference.models import Batch
from tasks.models import Job, TaskSet
from tasks.sources.authoring.models import Draft, Revision
from tasks.sources.models import System


class Procedure(models.Model):
    """How a set reviews. Whatever moves one of its tasks locks this first, and then the draft."""

    task_set = models.OneToOneField(TaskSet, models.PROTECT, primary_key=True, related_name="+")
    allows_several_stages = models.BooleanField(default=False)
    """One person may pass several stages of one task."""
    hold_hours = models.PositiveIntegerField(default=72)
    target = models.PositiveIntegerField(default=30)
    """Approved tasks wanted for an occupation with no `Target` of its own."""
    screener = models.ForeignKey(System, models.PROTECT, null=True, related_name="+")
    batch = models.OneToOneField(Batch, models.PROTECT, null=True, related_name="+")
    """Of all the set's screenings, whichever system made them."""


class Target(models.Model):
    task_set = models.ForeignKey(TaskSet, models.PROTECT, related_name="+")
    occupation = models.ForeignKey(Occupation, models.PROTECT, related_name="+")
    tasks = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task_set", "occupation"], name="review_target_once")
        ]


class Stage(models.Model):
    task_set = models.ForeignKey(TaskSet, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    """Names it within the set, even while the usual stages are not yet stored. It never changes."""
    name = models.CharField(max_length=NAME_LENGTH)
    position = models.PositiveIntegerField()
    needs_expert = models.BooleanField(default=False)
    reviewers = models.ManyToManyField(Person, related_name="+")
    """With none, any of the set's contributors may review in it."""
    is_removed = models.BooleanField(default=False)
    """The row stays for its reviews."""

    class Meta:
        ordering = ["position", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["task_set", "name"], condition=Q(is_removed=False), name="stage_name_once"
            ),
            models.UniqueConstraint(fields=["task_set", "number"], name="stage_number_once"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def named(self) -> list[Person]:
        return sorted(self.reviewers.all(), key=lambda person: person.pk) if self.pk else []


class Round(Evidence):
    """One handing in. `verify` checks that its draft, number and occupation are its revision's."""

    draft = models.ForeignKey(Draft, models.PROTECT, related_name="+")
    revision = models.OneToOneField(Revision, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    occupation = models.ForeignKey(Occupation, models.PROTECT, related_name="+")
    fingerprint = models.CharField(max_length=64)
    """Of all that would be published. An approval counts only for the fingerprint that it saw."""
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["draft", "number"], name="round_once")]


class Place(models.Model):
    """Where a draft is. It has one just while it is in review."""

    draft = models.OneToOneField(Draft, models.PROTECT, primary_key=True, related_name="+")
    round = models.OneToOneField(Round, models.PROTECT, related_name="+")
    stage = models.ForeignKey(Stage, models.PROTECT, related_name="+")
    since = models.DateTimeField(default=timezone.now)


class Hold(models.Model):
    """A reviewer's claim on a round, and what they have typed. Taking it again reopens the row."""

    class Ending(models.TextChoices):
        REVIEWED = "reviewed"
        HANDED_BACK = "handed-back"
        RELEASED = "released"
        TAKEN_OVER = "taken-over"
        MOVED = "moved"

    round = models.ForeignKey(Round, models.PROTECT, related_name="holds")
    stage = models.ForeignKey(Stage, models.PROTECT, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    ending = models.CharField(max_length=20, choices=Ending, blank=True)
    """Empty while it is open. One that has lapsed stays open until another takes the task."""
    expires_at = models.DateTimeField()
    unsent = models.JSONField(default=dict)
    """The review form's values, by name."""
    set_aside = models.JSONField(default=list)
    """Texts that another tab overwrote."""
    saves = models.PositiveIntegerField(default=0)
    saved_by_tab = models.CharField(max_length=32, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["round", "stage", "person"], name="hold_once"),
            models.UniqueConstraint(fields=["round"], condition=Q(ending=""), name="one_holder"),
            models.CheckConstraint(
                condition=Q(
                    ending__in=["", "reviewed", "handed-back", "released", "taken-over", "moved"]
                ),
                name="hold_ending",
            ),
        ]


class Review(Evidence):
    class Decision(models.TextChoices):
        APPROVED = "approved"
        RETURNED = "returned"
        REJECTED = "rejected"

    round = models.ForeignKey(Round, models.PROTECT, related_name="reviews")
    stage = models.ForeignKey(Stage, models.PROTECT, related_name="+")
    stage_name = models.CharField(max_length=NAME_LENGTH)
    """As it was then."""
    reviewer = models.ForeignKey(Person, models.PROTECT, related_name="+")
    is_by_expert = models.BooleanField()
    """The reviewer had the task's occupation then."""
    decision = models.CharField(max_length=10, choices=Decision)
    quality = models.PositiveSmallIntegerField()
    difficulty = models.PositiveSmallIntegerField()
    representativeness = models.PositiveSmallIntegerField()
    comment = models.TextField(blank=True)
    remarks = models.JSONField(default=list)
    """Comments on parts: each has the part's `key`, `label` and `quote`, and its own `text`."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["round", "stage"], name="review_once_a_stage"),
            models.UniqueConstraint(
                fields=["round"], condition=~Q(decision="approved"), name="round_ends_once"
            ),
            models.CheckConstraint(
                condition=Q(
                    decision__in=["approved", "returned", "rejected"],
                    quality__range=(1, 5),
                    difficulty__range=(1, 5),
                    representativeness__range=(1, 5),
                ),
                name="review_in_range",
            ),
        ]


class Recall(Evidence):
    """An administrator gave the task back to its author. For a published round, a withdrawal."""

    round = models.OneToOneField(Round, models.PROTECT, related_name="+")
    comment = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Screening(models.Model):
    """A model's advice on a round. Nothing waits for it."""

    round = models.OneToOneField(Round, models.PROTECT, related_name="+")
    system = models.ForeignKey(System, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    prompt_version = models.PositiveIntegerField(null=True)
    advice = models.JSONField(null=True)
    """A `summary`, `concerns` with a `part` and a `text` each, and what was `unread`. Empty also
    when the round had ended before the job's turn came."""
