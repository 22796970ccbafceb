"""Hand a file, and each file inside it, to the scrubber of its family."""

import codecs
import tempfile
from pathlib import Path

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.formats import Family, Format, identify_bytes
from blindgrade.documents.scrubbing.compound_files import is_compound_file, scrub_compound_file
from blindgrade.documents.scrubbing.images import check_decodes, scrub_image
from blindgrade.documents.scrubbing.images.vector import is_emf, scrub_emf, scrub_svg
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office import scrub_office
from blindgrade.documents.scrubbing.pdf import scrub_pdf
from blindgrade.documents.scrubbing.record import ScrubRecord
from blindgrade.documents.scrubbing.recordings import scrub_recording

_WITHOUT_SCRUBBER = {
    Family.OTHER,
    Family.OPEN_DOCUMENT,
    Family.RICH_TEXT,
    Family.LEGACY_OFFICE,
    Family.AUDIO,
    Family.VIDEO,
    Family.ARCHIVE,
    Family.NOTEBOOK,
    Family.WEB_PAGE,
    Family.SVG,
    Family.STEP,
}


def scrub(source: Path, target: Path, format: Format) -> ScrubRecord:
    """Write a scrubbed copy of `source` to `target`, whole or not at all.

    The same input gives the same bytes, and scrubbing them again changes nothing.
    Raises NoScrubber for a type that has none, and DocumentError for a file that cannot be read.
    """
    if format.family in _WITHOUT_SCRUBBER:
        raise NoScrubber(f"Metadata cannot be removed from {format.extension} files.")
    nesting = Nesting(_scrub_embedded)
    try:
        scrubbed = _scrub_bytes(source.read_bytes(), format, nesting)
        if format.family is Family.IMAGE:
            check_decodes(scrubbed)
    except DocumentError:
        raise
    except MemoryError as error:
        raise DocumentError("The file is too large for this machine's memory.") from error
    except Exception as error:  # Parsers fail on damaged input in more ways than can be listed.
        if isinstance(error, OSError) and error.filename:
            raise DocumentError(f"The file cannot be read: {error.strerror}.") from error
        raise DocumentError(f"The {format.family} is damaged and cannot be read.") from error
    _write_whole(target, scrubbed)
    return nesting.record()


def _scrub_bytes(data: bytes, format: Format, nesting: Nesting) -> bytes:
    match format.family:
        case Family.DOCUMENT | Family.SLIDES | Family.WORKBOOK:
            return scrub_office(data, format.family, nesting)
        case Family.PDF:
            return scrub_pdf(data, nesting)
        case Family.IMAGE:
            return scrub_image(data, format.extension)
        case _:
            return _without_needless_mark(data)


def _scrub_embedded(data: bytes, extension: str, nesting: Nesting) -> bytes:
    """A file of a type with no scrubber is part of the work: it is cleaned as far as it can be."""
    format = identify_bytes(data, extension=extension)
    if format.family not in _WITHOUT_SCRUBBER:
        return _scrub_bytes(data, format, nesting)
    if format.extension == ".svg":
        return scrub_svg(data, nesting)
    if is_emf(data):
        return scrub_emf(data)
    if is_compound_file(data):
        return scrub_compound_file(data, nesting)
    return scrub_recording(data, format.extension)


def _without_needless_mark(text: bytes) -> bytes:
    # Excel needs the byte order mark to read a CSV as UTF-8, so it goes only from pure ASCII.
    bare = text.removeprefix(codecs.BOM_UTF8)
    return bare if bare and bare.isascii() else text


def _write_whole(target: Path, data: bytes) -> None:
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(data)
            draft.replace(target)
    except OSError as error:
        raise DocumentError(f"The scrubbed copy cannot be written: {error.strerror}.") from error
