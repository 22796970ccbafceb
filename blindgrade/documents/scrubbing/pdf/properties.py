"""Says what a PDF loses just by being written afresh."""

import re

from pikepdf import Dictionary, Name, Pdf, String

from blindgrade.documents.scrubbing.nesting import Nesting

INFO_NAMES = {
    "/Author": "Author",
    "/Creator": "Application",
    "/Producer": "Producer",
    "/CreationDate": "Created",
    "/ModDate": "Last saved",
}
_DESCRIPTIONS = {"/Title", "/Subject", "/Keywords"}
# The comments between the version and the first object.
_HEADER = re.compile(rb"%PDF-[\d.]+((?:\s*%[^\r\n]*)*)")
_WORDS = re.compile(rb"[A-Za-z][ -~]{3,}")


def note_properties(pdf: Pdf, head: bytes, nesting: Nesting) -> None:
    if isinstance(info := pdf.trailer.get("/Info"), Dictionary):
        for key, value in sorted(info.items(), key=lambda item: item[0]):
            text = str(value) if isinstance(value, String | Name) else ""
            if text and (key in INFO_NAMES or key in _DESCRIPTIONS):
                nesting.removed(INFO_NAMES.get(key, key[1:]), text)
            elif text and key != "/Trapped":
                nesting.removed("Custom property", f"{key[1:]}: {text}")
    header = _HEADER.search(head)
    for words in _WORDS.findall(header[1] if header else b""):
        nesting.removed("Comment in the header", words.decode())
    # A PDF laid out for the web has two indexes from the start.
    if "/Prev" in pdf.trailer and not pdf.is_linearized:
        nesting.removed("Earlier revisions")
    if pdf.is_encrypted:
        nesting.removed("Owner's password")
