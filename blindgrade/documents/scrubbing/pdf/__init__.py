"""A PDF is written afresh from what its catalog can reach.

That alone drops earlier revisions, comments between objects, and an owner's password.
"""

import tempfile
from typing import IO, BinaryIO, cast

import pikepdf

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.pdf.attachments import scrub_attachments
from blindgrade.documents.scrubbing.pdf.dictionaries import scrub_dictionaries
from blindgrade.documents.scrubbing.pdf.properties import note_properties
from blindgrade.documents.scrubbing.pdf.streams import check_unpacked_size, scrub_streams


def scrub_pdf(source: IO[bytes], target: IO[bytes], nesting: Nesting) -> None:
    with tempfile.TemporaryFile() as draft:
        _scrub(source, draft, nesting)
        draft.seek(0)
        # qpdf orders a stream's keys differently when it has just compressed it, which would show
        # which streams the original left uncompressed. Saving again evens that out.
        with pikepdf.open(cast(BinaryIO, draft)) as pdf:
            del pdf.trailer.ID
            _save(pdf, target)


def _scrub(source: IO[bytes], target: IO[bytes], nesting: Nesting) -> None:
    head = source.read(1024)
    source.seek(0)
    try:
        pdf = pikepdf.open(cast(BinaryIO, source))
    except pikepdf.PasswordError as error:
        raise DocumentError("The PDF needs a password. Save a copy without one.") from error
    with pdf:
        if not pdf.pages:
            raise DocumentError("The PDF has no pages.")
        if pdf.Root.get("/NeedsRendering"):
            raise NoScrubber("Metadata cannot be removed from a dynamic XFA form.")
        note_properties(pdf, head, nesting)
        scrub_dictionaries(pdf, nesting)
        check_unpacked_size(pdf, nesting)
        scrub_attachments(pdf, nesting)
        scrub_streams(pdf, nesting)
        _save(pdf, target)


def _save(pdf: pikepdf.Pdf, target: IO[bytes]) -> None:
    pdf.save(
        cast(BinaryIO, target),
        force_version="1.7",
        deterministic_id=True,
        fix_metadata_version=False,
        object_stream_mode=pikepdf.ObjectStreamMode.disable,
        stream_decode_level=pikepdf.StreamDecodeLevel.generalized,
    )
