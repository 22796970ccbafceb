from django.db import models
from django.utils import timezone

from accounts.models import Evidence
from tasks.models.blobs import Blob
from tasks.models.deliverables import Deliverable
from tasks.models.jobs import Job
from tasks.models.task_sets import TaskVersion


class Preparation(models.Model):
    """The work of scrubbing and rendering one file. It ends when it has a rendition."""

    source = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    extension = models.CharField(max_length=16, blank=True)
    is_reference = models.BooleanField()
    pipeline_version = models.PositiveIntegerField()
    job = models.OneToOneField(Job, models.PROTECT, related_name="preparation")
    download = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    """After a failure: the copy that an administrator could still pass on, with no preview."""
    download_extension = models.CharField(max_length=16, blank=True)
    download_is_scrubbed = models.BooleanField(default=False)
    unreleased = models.ForeignKey("Rendition", models.PROTECT, null=True, related_name="+")
    """For an archive with unscrubbed members: what an administrator could pass on, previewed."""

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source", "extension", "is_reference", "pipeline_version"],
                name="file_prepared_once",
            )
        ]


class Rendition(Evidence):
    """What graders get in place of a file."""

    class Outcome(models.TextChoices):
        SCRUBBED = "scrubbed"
        UNSCRUBBED = "unscrubbed"
        NO_DOWNLOAD = "no-download"
        UNOPENABLE = "unopenable"

    preparation = models.OneToOneField(
        Preparation, models.PROTECT, null=True, related_name="rendition"
    )
    """Empty for a substitute, which serves one study only."""
    pipeline_version = models.PositiveIntegerField()
    """The version that made it, which is newer than the preparation's after a late retry."""
    outcome = models.CharField(max_length=20, choices=Outcome)
    extension = models.CharField(max_length=16, blank=True)
    media_type = models.CharField(max_length=100, default="application/octet-stream")
    download = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    preview_kind = models.CharField(max_length=20, blank=True)
    preview_layout = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(outcome__in=["no-download", "unopenable"], download__isnull=True)
                | models.Q(outcome__in=["scrubbed", "unscrubbed"], download__isnull=False),
                name="download_fits_outcome",
            )
        ]


class RenditionPart(Evidence):
    rendition = models.ForeignKey(Rendition, models.PROTECT, related_name="parts")
    position = models.PositiveIntegerField()
    media_type = models.CharField(max_length=100)
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rendition", "position"], name="rendition_part_once")
        ]


class Packet(Evidence):
    """A deliverable, or a task's reference files, exactly as graders see it.

    It can be shown once each of its files has a rendition, or a substitute in the study.
    """

    deliverable = models.ForeignKey(Deliverable, models.PROTECT, null=True, related_name="packets")
    references_of = models.ForeignKey(TaskVersion, models.PROTECT, null=True, related_name="+")
    pipeline_version = models.PositiveIntegerField()
    text_html = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["deliverable", "pipeline_version"], name="deliverable_packed_once"
            ),
            models.UniqueConstraint(
                fields=["references_of", "pipeline_version"], name="references_packed_once"
            ),
            models.CheckConstraint(
                condition=models.Q(deliverable__isnull=False, references_of__isnull=True)
                | models.Q(deliverable__isnull=True, references_of__isnull=False),
                name="packet_has_one_source",
            ),
        ]


class PacketFile(Evidence):
    packet = models.ForeignKey(Packet, models.PROTECT, related_name="files")
    position = models.PositiveIntegerField()
    source_position = models.PositiveIntegerField()
    """The file's own position, in the deliverable or among the reference files."""
    name = models.TextField(blank=True)
    """Only a reference file keeps its name."""
    preparation = models.ForeignKey(Preparation, models.PROTECT, related_name="packet_files")

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["packet", "position"], name="packet_file_once")
        ]
