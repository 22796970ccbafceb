from django.db import models
from django.utils import timezone

from accounts.models import Evidence
from grading.models.studies import Study


class VoteImport(Evidence):
    """A file of votes that added judgments to a study."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="vote_imports")
    file_name = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    """A hash of the file's votes, the same in any format and order."""
    is_automated = models.BooleanField()
    rows = models.PositiveIntegerField()
    added = models.PositiveIntegerField()
    """The other rows were in the study already."""
    created_at = models.DateTimeField(default=timezone.now)
