from django.db import models

from accounts.models import Evidence, Occupation, Person
from accounts.names import NAME_LENGTH
from grading.models.studies import Study


def pseudonym_of(grader_id: int) -> str:
    return f"grader-{grader_id}"


class Grader(models.Model):
    """The pseudonym that judgments refer to, so that they can outlive a person's account."""

    person = models.OneToOneField(Person, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    """An imported voter's or an automated judge's. Blank for a person."""
    is_automated = models.BooleanField(default=False)
    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="+")
    """Where the name holds: `expert_1` of one study is not `expert_1` of another."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="grader_name_once_a_study"),
            models.CheckConstraint(
                condition=models.Q(person=None) | models.Q(name="", is_automated=False, study=None),
                name="person_keeps_a_pseudonym",
            ),
        ]

    @property
    def pseudonym(self) -> str:
        return self.name or pseudonym_of(self.pk)


class Enrollment(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="enrollments")
    grader = models.ForeignKey(Grader, models.PROTECT, related_name="enrollments")
    any_occupation = models.BooleanField(default=False)
    occupations = models.ManyToManyField(Occupation, related_name="+")
    quota = models.PositiveIntegerField(null=True)
    """In place of the study's."""
    exclusion_reason = models.TextField(blank=True)
    """Why this grader's judgments do not count. For administrators only."""

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "grader"], name="enrolled_once")]

    @property
    def is_excluded(self) -> bool:
        return bool(self.exclusion_reason)

    @property
    def quota_in_force(self) -> int | None:
        return self.study.quota if self.quota is None else self.quota


class PastExposure(Evidence):
    """One time that a grader was shown a task, in a study that has been deleted."""

    grader = models.ForeignKey(Grader, models.PROTECT, related_name="+", db_index=False)
    identity = models.CharField(max_length=64)
    """The task's, since the task may be gone too, and may come back in another set."""

    class Meta:
        indexes = [models.Index(fields=["grader", "identity"], name="past_exposures")]
