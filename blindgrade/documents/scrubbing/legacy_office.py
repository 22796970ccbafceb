"""Word, Excel and PowerPoint files from before 2007, binary or XML.

Names lie all through their records and unused sectors, so they are converted, not cleaned.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import olefile

from blindgrade.documents.errors import PASSWORD, DocumentError, MachineFault
from blindgrade.documents.formats import identify
from blindgrade.documents.known_formats import BY_EXTENSION, Format
from blindgrade.documents.office import convert
from blindgrade.documents.scrubbing.compound_files import note_properties
from blindgrade.documents.scrubbing.field_codes import FIELD_CODE
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.flat import pack_if_flat
from blindgrade.documents.text_encoding import decode_text

CARRIED_OVER = {
    *("Author", "Last saved by", "Title", "Subject", "Description", "Keywords", "Company"),
    *("Name of a commenter or editor", "Custom property", "Sensitivity label"),
    *("Path of a linked file", "File name or automatic caption in alt text", FIELD_CODE),
}
"""What a converted file can hold only because its original did."""

_MODERN = {
    ".doc": (".docx", "MS Word 2007 XML"),
    ".xls": (".xlsx", "Calc MS Excel 2007 XML"),
    ".ppt": (".pptx", "Impress MS PowerPoint 2007 XML"),
}
_MACRO_STORAGES = ("Macros", "_VBA_PROJECT_CUR")
_XML_NOTE_AUTHOR = re.compile(r'\bss:Author="([^"]+)"')
_EXCEL_PASSWORD_RECORD, _EXCEL_NOTE_RECORD = 0x2F, 0x1C
_WORD_ENCRYPTED_FLAG, _SLIDES_ENCRYPTED = 0x100, b"\xdf\xc4\xd1\xf3"


def modernize(source: Path, format: Format, folder: Path, nesting: Nesting) -> tuple[Path, Format]:
    """Convert `source`, in `folder`. The result is still to be scrubbed."""
    extension, filter = _MODERN[format.extension]
    is_binary, is_locked = olefile.isOleFile(str(source)), False
    is_xml = not is_binary and _starts_as_xml(source)
    if is_xml and pack_if_flat(source, packed := folder / "packed"):
        return packed, identify(packed)
    # LibreOffice goes by the extension, and the source may have none or a wrong one.
    named = folder / f"legacy{'.xml' if is_xml else format.extension}"
    named.symlink_to(source.absolute())
    nesting.removed(f"The {format.extension} format and its history", f"converted to {extension}")
    if is_binary:
        with olefile.OleFileIO(str(source)) as compound:
            note_properties(compound, nesting)
            if any(map(compound.exists, _MACRO_STORAGES)):
                nesting.removed("Macros, which conversion does not keep")
            is_locked = _is_encrypted(compound)
            if compound.exists("Workbook") and not is_locked:
                # LibreOffice forgets who wrote a note, and keeps the name in its first line.
                nesting.people.update(_note_authors(compound.openstream("Workbook").read()))
    elif is_xml:
        nesting.people.update(_XML_NOTE_AUTHOR.findall(decode_text(source.read_bytes())))
    # Excel also encrypts a workbook that is merely write-protected, with a password that all know.
    if is_locked and format.extension != ".xls":
        raise DocumentError(PASSWORD)
    try:
        (converted,) = convert(named, folder / f"modern{extension}", filter=filter)
    except DocumentError as error:
        if is_locked and not isinstance(error, MachineFault):
            raise DocumentError(PASSWORD) from error
        raise
    return converted, BY_EXTENSION[extension]


def _starts_as_xml(source: Path) -> bool:
    with source.open("rb") as file:
        return file.read(1024).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def _is_encrypted(compound: "olefile.OleFileIO[str]") -> bool:
    def start_of(name: str) -> bytes:
        stream = compound.openstream(name).read(64) if compound.exists(name) else b""
        return stream.ljust(64, b"\0")

    (word_flags,) = struct.unpack_from("<H", start_of("WordDocument"), 10)
    return (
        bool(word_flags & _WORD_ENCRYPTED_FLAG)
        or start_of("Current User")[12:16] == _SLIDES_ENCRYPTED
        or _EXCEL_PASSWORD_RECORD in dict(_records(start_of("Workbook")))
    )


def _note_authors(workbook: bytes) -> Iterator[str]:
    for kind, body in _records(workbook):
        if kind == _EXCEL_NOTE_RECORD and len(body) > 11:
            length, is_wide = int.from_bytes(body[8:10], "little"), body[10] & 1
            name = body[11:].decode("utf-16-le" if is_wide else "latin-1", errors="replace")
            yield name[:length]


def _records(workbook: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position + 4 <= len(workbook):
        kind, size = struct.unpack_from("<HH", workbook, position)
        yield kind, workbook[position + 4 : position + 4 + size]
        position += 4 + size
