"""Changes a sheet a row at a time. Parsed whole, it would take 1 kB of memory for each cell."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO

from lxml import etree

from .cells import RowStream
from .package import Element, Package

_PLACE_OF_ROWS = "\ufdd0"  # A code point that Unicode sets aside for such use


@dataclass
class SheetChanges:
    rows: list[Callable[[Element], None]] = field(default_factory=list)
    """Each is called with every row in order, and may change it."""
    dropped: set[str] = field(default_factory=set)
    """The names of the sheet's other elements that go."""


def rewrite_sheet(package: Package, part: str, changes: SheetChanges, target: IO[bytes]) -> None:
    stream = RowStream(package, part)
    with TemporaryFile() as rows:
        inherited = None
        for row in stream:
            for change in changes.rows:
                change(row)
            xml = etree.tostring(row, encoding="utf-8", with_tail=False)
            # Written alone, a row repeats the declarations that it inherits.
            inherited = inherited or _declarations(row.getroottree().getroot())
            for declaration in inherited:
                xml = xml.replace(declaration, b"", 1)
            rows.write(xml)
        for name in changes.dropped:
            for element in stream.root.findall(f"{{*}}{name}"):
                stream.root.remove(element)
        for data in stream.root.findall("{*}sheetData")[:1]:
            data.text = _PLACE_OF_ROWS
        head, found, tail = serialized(stream.root).partition(f">{_PLACE_OF_ROWS}<".encode())
        target.write(head + found[:1])
        rows.seek(0)
        shutil.copyfileobj(rows, target)
        target.write(found[-1:] + tail)


def serialized(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _declarations(root: Element) -> list[bytes]:
    names = {f"xmlns:{prefix}" if prefix else "xmlns": uri for prefix, uri in root.nsmap.items()}
    return [f' {name}="{uri}"'.encode() for name, uri in names.items()]
