"""Take in the listed files in two passes, so that a refused import leaves none in storage."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from django.core.files.storage import default_storage

from blindgrade.errors import Refusal
from blindgrade.tables.problems import Problems
from tasks import storage
from tasks.models import Blob
from tasks.sources.importing.drafts import ListedFile
from tasks.sources.importing.source import Source

Progress = Callable[[int, int], None]
"""Called with the number of files done and the number in all."""


class Intake:
    def __init__(
        self, source: Source, files: Iterable[ListedFile], progress: Progress | None, dry_run: bool
    ) -> None:
        self.blobs: dict[PurePosixPath, Blob] = {}
        self._source = source
        self._files = {file.path: file for file in files}
        self._progress = progress
        self._passes = 1 if dry_run else 2
        self._steps = 0

    def measure(self, problems: Problems) -> None:
        for path, file in self._files.items():
            try:
                self.blobs[path] = self._source.measure(path)
            except Refusal as refusal:
                problems.add(f"{file.mention} {refusal}")
            except OSError as error:
                problems.add(f"{file.mention} cannot be read: {error.strerror}.")
            self._advance()

    def store(self) -> None:
        for path, file in self._files.items():
            try:
                if not default_storage.exists(self.blobs[path].storage_name):
                    with self._source.bundle.open(path) as stream:
                        if storage.store(stream).sha256 != self.blobs[path].sha256:
                            raise Refusal("changed during the import. Import it again.")
            except Refusal as refusal:
                raise Refusal(f"{file.mention} {refusal}") from None
            except OSError as error:
                raise Refusal(f"{file.mention} cannot be stored: {error.strerror}.") from error
            self._advance()

    def _advance(self) -> None:
        self._steps += 1
        if self._progress:
            self._progress(self._steps // self._passes, len(self._files))
