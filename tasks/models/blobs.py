from django.db import models

from accounts.models import Evidence


class Blob(Evidence):
    """Bytes in storage, found by their SHA-256."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    size = models.PositiveBigIntegerField()

    @property
    def storage_name(self) -> str:
        return f"{self.sha256[:2]}/{self.sha256}"
