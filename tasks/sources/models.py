"""Who made what. No foreign key here has a reverse accessor on the blind side."""

from django.db import models
from django.utils import timezone

from accounts.models import Evidence, Person
from accounts.names import NAME_LENGTH
from tasks.models import Deliverable, TaskVersion

EXPERT = "expert"


class System(models.Model):
    class Kind(models.TextChoices):
        EXPERT = "expert"
        IMPORTED = "imported"

    name = models.CharField(max_length=NAME_LENGTH, unique=True)
    kind = models.CharField(max_length=20, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Origin(Evidence):
    deliverable = models.OneToOneField(Deliverable, models.PROTECT, related_name="+")
    version = models.ForeignKey(TaskVersion, models.PROTECT, related_name="+")
    """The deliverable's own, repeated here for the constraint below."""
    system = models.ForeignKey(System, models.PROTECT, related_name="origins")
    sample = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=1)
    """A replacement has the next revision, and supersedes the earlier ones."""
    fingerprint = models.CharField(max_length=64)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    file_names = models.JSONField(default=list)
    """The original name of each of the deliverable's files, by position."""
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["system", "version", "sample", "revision"], name="sample_revision_once"
            )
        ]

    @classmethod
    def current(cls) -> models.QuerySet["Origin"]:
        """The origins that nothing supersedes."""
        newer = cls.objects.filter(
            system=models.OuterRef("system"),
            version=models.OuterRef("version"),
            sample=models.OuterRef("sample"),
            revision__gt=models.OuterRef("revision"),
        )
        return cls.objects.filter(~models.Exists(newer))
