"""Drawings as they occur inside Office files."""

import base64
import re
import struct

from lxml import etree

from blindgrade.documents.scrubbing import safe_xml
from blindgrade.documents.scrubbing.nesting import Nesting

_EDITOR_NAMESPACE = re.compile(r"\{[^}]*(inkscape|sodipodi|ns\.adobe\.com|bohemiancoding|serif)")
_DATA_URL = re.compile(r"(data:image/[\w.+-]+;base64,)(.*)", re.DOTALL)


def scrub_svg(data: bytes, nesting: Nesting) -> bytes:
    root = safe_xml.parse(data, allow_doctype=True)
    for element in list(root.iter(etree.Element)):
        name = safe_xml.local_name(element)
        describes_file = name in {"title", "desc"} and element.getparent() is root
        if name == "metadata" or describes_file or _EDITOR_NAMESPACE.match(str(element.tag)):
            safe_xml.detach(element)
        for key, value in element.items():
            if _EDITOR_NAMESPACE.match(key):
                del element.attrib[key]
            elif key == "id" and value.startswith("matplotlib."):
                element.set(key, value.removeprefix("matplotlib."))
            elif picture := _DATA_URL.match(value):
                scrubbed = nesting.scrub(base64.b64decode(picture[2]))
                element.set(key, picture[1] + base64.b64encode(scrubbed).decode())
    etree.cleanup_namespaces(root)
    return safe_xml.serialize(root)


def is_emf(data: bytes) -> bool:
    return data.startswith(b"\1\0\0\0") and data[40:44] == b" EMF"


def scrub_emf(data: bytes) -> bytes:
    """Blank the header's description, which names the program and the document."""
    characters, start = struct.unpack_from("<II", data, 60)
    end = min(start + 2 * characters, int.from_bytes(data[4:8], "little"), len(data))
    return data[:start] + bytes(end - start) + data[end:] if 0 < start < end else data
