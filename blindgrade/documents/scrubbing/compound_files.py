"""OLE objects, macro projects and legacy Office files inside other files.

Their streams can be overwritten but not resized, so what is known to be metadata is blanked.
"""

import io
import re
import struct

import olefile

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.padding import padded_pdf, padded_zip
from blindgrade.documents.scrubbing.word_tables import scrub_table, table_name, without_save_time
from blindgrade.documents.text_encoding import decode_text

_PROPERTY_STREAMS = {"\x05SummaryInformation", "\x05DocumentSummaryInformation"}
_PROPERTIES = {
    "author": "Author",
    "last_saved_by": "Last saved by",
    "creating_application": "Application",
    "create_time": "Created",
    "last_saved_time": "Last saved",
    **{name: name.title() for name in ("title", "subject", "template", "company", "manager")},
}
_LEGACY_STREAMS = {"WordDocument", "Workbook", "Book", "PowerPoint Document", "VisioDocument"}
_EXCEL_USER_RECORD = b"\x5c\x00\x70\x00"
# A packaged file: its label, the path it came from, a temporary path, and its size.
_PACKAGED = re.compile(rb".{4}\x02\0[^\0]*\0([^\0]*)\0\0\0\x03\0.{4}[^\0]*\0(.{4})", re.DOTALL)
_HOME_FOLDER = re.compile(rb"(?i)(?:[A-Z]:\\|/)(?:Users|home|Documents and Settings)[\\/][ -~]+")


def is_compound_file(data: bytes) -> bool:
    return data.startswith(olefile.MAGIC)


def scrub_compound_file(data: bytes, nesting: Nesting) -> bytes:
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as compound:
        note_properties(compound, nesting)
        for path in compound.listdir():
            nesting.unpack(compound.get_size(path))
            stream = compound.openstream(path).read()
            word = "/".join([*path[:-1], "WordDocument"])
            if path[-1] in {"0Table", "1Table"} and compound.exists(word):
                document = compound.openstream(word).read()
                is_current = table_name(document) == path[-1]
                scrubbed = scrub_table(stream, document, nesting) if is_current else stream
            else:
                scrubbed = _scrub_stream(path[-1], stream, nesting).ljust(len(stream), b"\0")
            if scrubbed != stream and len(scrubbed) == len(stream):
                compound.write_stream(path, scrubbed)
                if path[-1] in _PROPERTY_STREAMS:
                    nesting.removed("Properties")
            if path[-1] in _LEGACY_STREAMS:
                nesting.left("Any names in a legacy Office file's own records")
        where = "a macro project" if compound.exists("VBA") else "an embedded object"
        for path_text in _HOME_FOLDER.findall(file.getvalue().replace(b"\0", b"")):
            nesting.left(f"Path in {where}", path_text.partition(b"#")[0].decode())
        return file.getvalue()


def note_properties(compound: "olefile.OleFileIO[str]", nesting: Nesting) -> None:
    properties = compound.get_metadata()
    for attribute, what in _PROPERTIES.items():
        if value := getattr(properties, attribute):
            nesting.removed(what, decode_text(value) if isinstance(value, bytes) else str(value))


def scrub_packaged_file(stream: bytes, nesting: Nesting) -> bytes:
    """A file that was dragged into a document. The result is never longer than `stream`."""
    header = _PACKAGED.match(stream)
    if not header:
        return stream
    original = stream[header.end() : header.end() + int.from_bytes(header[2], "little")]
    extension = b"".join(re.findall(rb"\.\w{1,5}$", header[1]))
    name = b"file" + extension + b"\0"
    start = b"\2\0" + name + name + b"\0\0\3\0" + struct.pack("<I", len(name)) + name
    space = len(stream) - len(start) - 8
    if space < len(original):
        nesting.left("Any metadata of a packaged file", decode_text(header[1]))
        with nesting.inside("packaged file"):
            nesting.unscrubbed()
        return stream
    nesting.replaced("Path of a packaged file", decode_text(header[1]), name[:-1].decode())
    content = nesting.scrub_within(original, extension.decode(), name="packaged file", space=space)
    body = start + struct.pack("<I", len(content)) + content
    return struct.pack("<I", len(body)) + body


def _scrub_stream(name: str, stream: bytes, nesting: Nesting) -> bytes:
    if name in _PROPERTY_STREAMS and len(stream) >= 56:
        # The header, then one section that holds no properties.
        return stream[:24] + struct.pack("<I16sIII", 1, stream[28:44], 48, 8, 0)
    if name == "\x01Ole10Native":
        return scrub_packaged_file(stream, nesting)
    if name == "CONTENTS" and stream.startswith(b"%PDF-"):
        pdf = nesting.scrub_within(stream, ".pdf", name="PDF", space=len(stream))
        return padded_pdf(pdf, len(stream))
    if name in {"Package", "package_stream"} and stream.startswith(b"PK\3\4"):
        package = nesting.scrub_within(stream, "", name="Office file", space=len(stream))
        return stream if package == stream else padded_zip(package, len(stream))
    if name == "Workbook" and (found := stream.find(_EXCEL_USER_RECORD, 0, 64)) >= 0:
        _note_last_user(stream[found + 7 : found + 116], nesting)
        return stream[: found + 4] + b"\1\0\0".ljust(112) + stream[found + 116 :]
    if name == "WordDocument":
        return without_save_time(stream, nesting)
    if name == "Current User" and len(stream) > 28:
        length = int.from_bytes(stream[20:22], "little")
        _note_last_user(stream[28 : 28 + length], nesting)
        return stream[:28] + b" " * length + stream[28 + length : 32 + length]
    return stream


def _note_last_user(field: bytes, nesting: Nesting) -> None:
    nesting.replaced("Last saved by", decode_text(field.replace(b"\0", b"").strip()), "")
