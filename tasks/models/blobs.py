from django.db import models

from accounts.models import Evidence


class Blob(Evidence):
    """Bytes in storage, found by their SHA-256."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size = models.PositiveBigIntegerField()

    @property
    def storage_name(self) -> str:
        return f"{self.sha256[:2]}/{self.sha256}"


class Discard(models.Model):
    """A stored file whose row a deletion took. A job removes it, unless it is recorded again."""

    storage_name = models.CharField(max_length=200, primary_key=True)
    wanted_until = models.DateTimeField(null=True)
    """The same bytes are on their way in."""
    removed_at = models.DateTimeField(null=True, db_index=True)
    """The row stays for a while, to stop a writer that still counts on the file."""
