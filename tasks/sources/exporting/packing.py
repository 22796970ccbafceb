"""An export, written to a folder or streamed as a zip. No file is ever held whole."""

import shutil
import time
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from blindgrade.errors import Refusal
from blindgrade.tables.problems import quoted
from tasks import storage
from tasks.models import Blob, PublicExport
from tasks.sources.exporting.tables import Rows, as_json_lines, as_parquet
from tasks.sources.importing import Progress

_PARQUET = "data/train-00000-of-00001.parquet"
_JSON_LINES = "tasks.jsonl"
_MOST_WITHOUT_ZIP64 = 2**30


@dataclass(frozen=True)
class Export:
    """It makes no queries, so it can be streamed after the view has returned."""

    name: str
    """For a file or folder: it has only letters, digits, hyphens and underscores."""
    rows: Rows
    files: dict[str, Blob]
    """By their path in the export."""
    summary: str
    warnings: tuple[str, ...] = ()
    mark: PublicExport | None = None
    """The record that a public part has gone out."""

    def write_to(self, folder: Path, *, progress: Progress | None = None) -> None:
        """The folder must be new or empty, and is left so if this fails."""
        check_destination(folder)
        try:
            for number, (path, _, chunks) in enumerate(self._members(), 1):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with (folder / path).open("xb") as file:
                    file.writelines(chunks)
                if progress:
                    progress(number, len(self.files) + 2)
        except BaseException as error:
            for name in ("data", "reference_files", "deliverable_files"):
                shutil.rmtree(folder / name, ignore_errors=True)
            if folder.is_dir():
                (folder / _JSON_LINES).unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise Refusal(f"{folder} cannot be written: {error.strerror}.") from error
            raise

    def zip_chunks(self) -> Iterator[bytes]:
        """Not compressed, since most deliverables are compressed already."""
        pipe = _Pipe()
        with zipfile.ZipFile(pipe, "w") as archive:
            for path, size, chunks in self._members():
                member = zipfile.ZipInfo(path, time.localtime()[:6])
                member.external_attr = 0o100644 << 16
                # Deflate at level 0: some readers refuse a stored member whose size follows it.
                member.compress_type = zipfile.ZIP_DEFLATED
                member._compresslevel = 0  # type: ignore[attr-defined]
                is_large = size > _MOST_WITHOUT_ZIP64
                with archive.open(member, "w", force_zip64=is_large) as file:
                    for chunk in chunks:
                        file.write(chunk)
                        yield from pipe.drain(at_least=storage.CHUNK_BYTES)
        yield from pipe.drain(at_least=1)

    def _members(self) -> Iterator[tuple[str, int, Iterable[bytes]]]:
        """The tables come last, so that an export that was cut short does not import."""
        for path, blob in self.files.items():
            yield path, blob.size, _stored(path, blob)
        parquet = as_parquet(self.rows)
        yield _PARQUET, len(parquet), [parquet]
        yield _JSON_LINES, sum(map(len, as_json_lines(self.rows))), as_json_lines(self.rows)


def check_destination(folder: Path) -> None:
    try:
        is_used = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    except OSError as error:
        raise Refusal(f"{folder} cannot be read: {error.strerror}.") from None
    if is_used:
        raise Refusal(f"{folder} is not an empty folder. Give a new or empty one.")


def _stored(path: str, blob: Blob) -> Iterator[bytes]:
    try:
        yield from storage.stream(blob)
    except FileNotFoundError:
        raise Refusal(
            f"{quoted(path, most=200)} is missing from the data folder. "
            "Import it again, or restore a backup."
        ) from None


class _Pipe:
    """A file that cannot seek, whose bytes are passed on as they come."""

    def __init__(self) -> None:
        self._waiting = bytearray()

    def write(self, data: bytes) -> int:
        self._waiting += data
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def drain(self, *, at_least: int) -> Iterator[bytes]:
        if len(self._waiting) >= at_least:
            chunk, self._waiting = bytes(self._waiting), bytearray()
            yield chunk
