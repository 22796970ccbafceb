"""A PDF is written afresh from what its catalog can reach.

That alone drops earlier revisions, comments between objects, and an owner's password.
"""

import io

import pikepdf

from blindgrade.documents.errors import DocumentError, NoScrubber
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.pdf.attachments import scrub_attachments
from blindgrade.documents.scrubbing.pdf.dictionaries import scrub_dictionaries
from blindgrade.documents.scrubbing.pdf.streams import check_unpacked_size, scrub_streams


def scrub_pdf(data: bytes, nesting: Nesting) -> bytes:
    try:
        pdf = pikepdf.open(io.BytesIO(data))
    except pikepdf.PasswordError as error:
        raise DocumentError("The PDF needs a password. Save a copy without one.") from error
    with pdf:
        if not pdf.pages:
            raise DocumentError("The PDF has no pages.")
        if pdf.Root.get("/NeedsRendering"):
            raise NoScrubber("Metadata cannot be removed from a dynamic XFA form.")
        scrub_dictionaries(pdf)
        check_unpacked_size(pdf, nesting)
        scrub_attachments(pdf, nesting)
        scrub_streams(pdf)
        saved = _save(pdf)
    # qpdf orders a stream's keys differently when it has just compressed it, which would show
    # which streams the original left uncompressed. Saving again evens that out.
    with pikepdf.open(io.BytesIO(saved)) as pdf:
        del pdf.trailer.ID
        return _save(pdf)


def _save(pdf: pikepdf.Pdf) -> bytes:
    output = io.BytesIO()
    pdf.save(
        output,
        force_version="1.7",
        deterministic_id=True,
        fix_metadata_version=False,
        object_stream_mode=pikepdf.ObjectStreamMode.disable,
        stream_decode_level=pikepdf.StreamDecodeLevel.generalized,
    )
    return output.getvalue()
