"""A file as text, for a model that has no tools to open it with."""

import json
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath

from blindgrade.agent.failures import InfrastructureFailure
from blindgrade.documents import (
    DocumentError,
    NoScrubber,
    ScrubbedFile,
    preview_file,
    scrub_file,
    write_passages,
)
from blindgrade.documents.errors import MachineFault
from blindgrade.documents.formats import Family
from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.previews.workbook import StoredSheet
from blindgrade.documents.spreadsheetml.areas import cell_name
from tasks import storage
from tasks.models import Blob

MOST_CHARACTERS = 2_000_000
_WITHOUT_WORDS = (Family.IMAGE, Family.AUDIO, Family.VIDEO)
_NOT_CONTENT = re.compile(r"^(slide|notes|handout) master|name of a shape$")
_TOO_FINE = re.compile(r"(^|, )(line|paragraph) \d+( under “.*”)?$")
_reading = threading.Semaphore(2)  # each may hold a LibreOffice


def text_of(blob: Blob, name: str) -> str | None:
    """None for a file that has no words, or is damaged.

    A fault of this machine's raises InfrastructureFailure, or the model would be blamed for it.
    """
    extension = PurePosixPath(name.strip()).suffix.lower()
    if extension in BY_EXTENSION and BY_EXTENSION[extension].family in _WITHOUT_WORDS:
        return None
    with _reading:
        try:
            return _read(blob, extension) or None
        except DocumentError as error:
            if isinstance(error, MachineFault) or isinstance(error.__cause__, OSError):
                raise InfrastructureFailure(f"{name} could not be read. {error}") from error
            return None


@lru_cache(maxsize=16)
def _read(blob: Blob, extension: str) -> str:
    with storage.scratch_folder() as scratch:
        folder = Path(scratch)
        storage.copy_to(blob, original := folder / "original")
        try:
            file = scrub_file(original, folder, stem="file", extension=extension)
        except NoScrubber as error:
            if error.extension not in BY_EXTENSION:
                return ""
            file = ScrubbedFile(original, BY_EXTENSION[error.extension])
        # A workbook's passages leave its numbers out.
        is_grid = file.format.family == Family.WORKBOOK or file.format.extension == ".ods"
        lines, length = [], 0
        for line in (_cells if is_grid else _passages)(file, folder):
            lines.append(line[: MOST_CHARACTERS - length])
            if (length := length + len(line) + 1) >= MOST_CHARACTERS:
                lines.append("[The rest is left out.]")
                break
        return "\n".join(lines)


def _cells(file: ScrubbedFile, folder: Path) -> Iterator[str]:
    preview = preview_file(file, folder / "preview")
    for tab in preview.layout["sheets"]:
        yield f"[sheet {tab['name']}]"
        sheet = StoredSheet(lambda index: preview.parts[index].path.read_bytes(), tab["part"])
        for block in range(len(sheet.description["blocks"])):
            for row in sheet.rows(block):
                cells = [
                    f"{cell_name((row['row'], cell['column']))}: {cell.get('text', '')}"
                    + "".join(f" ({cell[key]})" for key in ("formula", "note") if cell.get(key))
                    for cell in row.get("cells", ())
                    if cell.get("text") or cell.get("formula") or cell.get("note")
                ]
                if cells:
                    yield " | ".join(cells)
        if sheet.description.get("cut"):
            yield "[Later rows are left out.]"


def _passages(file: ScrubbedFile, folder: Path) -> Iterator[str]:
    write_passages(file, written := folder / "passages")
    heading = ""
    with written.open(encoding="utf-8") as lines:
        for place, text in map(json.loads, lines):
            if text is None or _NOT_CONTENT.search(place):
                continue
            place = _TOO_FINE.sub("", place)
            if place and place != heading:
                yield f"[{place}]"
            heading = place
            yield text.rstrip("\r\n")
