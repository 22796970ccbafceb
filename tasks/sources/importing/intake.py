"""Take in the listed files in two passes, so that a refused import leaves none in storage."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath

from django.core.files.storage import default_storage

from blindgrade.errors import Refusal
from tasks import discards, storage
from tasks.models import Blob
from tasks.sources.importing.drafts import ListedFile
from tasks.sources.importing.findings import Findings
from tasks.sources.importing.source import Source

Progress = Callable[[int, int], None]
"""Called with the number done and the number in all: of files, or of rows if none lists a file.

It is never called inside a transaction, and may raise to stop the import.
"""

_ROWS_A_STEP = 1000


class Intake:
    def __init__(
        self, source: Source, columns: Sequence[str], progress: Progress | None, dry_run: bool
    ) -> None:
        """`columns` are those whose files are wanted."""
        self.blobs: dict[PurePosixPath, Blob] = {}
        self._source = source
        self._unstored: dict[PurePosixPath, ListedFile] = {}
        self._progress = progress
        self._counts_rows = not source.lists_files(columns)
        self._passes = 1 if dry_run or self._counts_rows else 2
        self._total = sum(len(part.table.rows) for part in source.parts)
        self._steps = 0

    def count_row(self) -> None:
        if self._counts_rows:
            self._advance(every=_ROWS_A_STEP)

    def measure(self, files: Iterable[ListedFile], findings: Findings) -> set[str]:
        """Returns the places that list a file which cannot be taken."""
        listed = list(files)
        self._unstored = {file.path: file for file in listed}
        if not self._counts_rows:
            self._total = len(self._unstored)
        faults = {}
        for path in self._unstored:
            try:
                self.blobs[path] = self._source.measure(path)
            except Refusal as refusal:
                faults[path] = str(refusal)
            except OSError as error:
                faults[path] = f"cannot be read: {error.strerror}."
            self._advance()
        faulty = [file for file in listed if file.path in faults]
        for file in faulty:
            findings.add(
                f"{file.mention} {faults[file.path]}", place=file.place, column=file.column
            )
        return {file.place for file in faulty}

    def store(self) -> None:
        files, self._unstored = self._unstored, {}
        discards.want([self.blobs[path] for path in files])
        for path, file in files.items():
            mention = f"{file.place}, {file.column}: {file.mention}"
            try:
                if not default_storage.exists(self.blobs[path].storage_name):
                    with self._source.bundle.open(path) as stream:
                        if storage.store(stream, is_wanted=True).sha256 != self.blobs[path].sha256:
                            raise Refusal("changed during the import. Import it again.")
            except Refusal as refusal:
                raise Refusal(f"{mention} {refusal}") from None
            except OSError as error:
                raise Refusal(f"{mention} cannot be stored: {error.strerror}.") from error
            self._advance()

    def _advance(self, *, every: int = 1) -> None:
        self._steps += 1
        if self._progress and (self._steps % every == 0 or self._steps == self._total):
            self._progress(self._steps // self._passes, self._total)
