"""The pictures and objects in RTF, which are written as hexadecimal digits or after `\\bin`."""

import struct

from blindgrade.documents.scrubbing.compound_files import scrub_packaged_file
from blindgrade.documents.scrubbing.names import last_segment
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.rich_text.groups import Group, number, word

_LINKED, _EMBEDDED = 1, 2
_READABLE_PICTURES = {"pngblip", "jpegblip", "emfblip", "wmetafile"}


def scrub_picture(group: Group, nesting: Nesting) -> None:
    if _READABLE_PICTURES.intersection(map(word, group)):
        data = _take_data(group)
        group.append(_digits(nesting.scrub(data, name="picture")))


def scrub_object(group: Group, nesting: Nesting) -> None:
    """An OLE 1 record: a version, a kind, the names of a class, a file and an item, then data."""
    record = _take_data(group)
    with nesting.embedded("object"):
        (kind,) = struct.unpack_from("<I", record, 4) if len(record) >= 20 else (0,)
        if kind in {_LINKED, _EMBEDDED}:
            class_name, rest = _split(record[8:])
            path, rest = _split(rest)
            item, rest = _split(rest)
            if kind == _LINKED:
                share, rest = _split(rest)
                rest = _sized(_without_folders(share, nesting)) + rest
            else:
                native, rest = _split(rest)
                rest = _scrub_native(class_name, native, nesting) + rest
            names = (class_name, _without_folders(path, nesting), item)
            record = record[:8] + b"".join(map(_sized, names)) + rest
        elif record:
            nesting.left("Any metadata, because its type has no scrubber")
    group.append(_digits(record))


def _scrub_native(class_name: bytes, native: bytes, nesting: Nesting) -> bytes:
    if class_name == b"Package\0":
        return scrub_packaged_file(_sized(native), nesting)
    return _sized(nesting.scrub(native, name=class_name.rstrip(b"\0").decode("latin-1")))


def _without_folders(path: bytes, nesting: Nesting) -> bytes:
    if not (text := path.rstrip(b"\0").decode("latin-1")):
        return path
    name = nesting.replaced("Path of a linked file", text, last_segment(text))
    return name.encode("latin-1") + b"\0"


def _split(data: bytes) -> tuple[bytes, bytes]:
    (size,) = struct.unpack_from("<I", data)
    return data[4 : 4 + size], data[4 + size :]


def _sized(data: bytes) -> bytes:
    return struct.pack("<I", len(data)) + data


def _take_data(group: Group) -> bytes:
    kept: Group = []
    digits, binary = [], b""
    for item in group:
        if isinstance(item, bytes) and word(item) == "bin":
            binary += item[len(item) - number(item) :]
        elif isinstance(item, bytes) and not item.startswith(b"\\"):
            digits += item.split()
        else:
            kept.append(item)
    group[:] = kept
    joined = b"".join(digits)
    return binary or bytes.fromhex(joined[: len(joined) // 2 * 2].decode())


def _digits(data: bytes) -> bytes:
    return data.hex("\n", -64).encode()
