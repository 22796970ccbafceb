import math
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from blindgrade.documents.errors import DocumentError

Element = etree._Element

LARGEST_UNPACKED = 2 * 10**9


@dataclass(frozen=True)
class Relationship:
    kind: str
    part: str


@dataclass(frozen=True)
class SheetEntry:
    name: str
    part: str
    hidden: bool
    is_chart: bool


class Package:
    """The parts of a workbook, and how they refer to each other."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
            raise DocumentError("The workbook is too large: it unpacks to more than 2 GB.")
        self.archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}
        mains = self.related("", "officeDocument")
        if not mains or (book := self.read(mains[0])).tag != "workbook":
            raise DocumentError("The file is not an Excel workbook.")
        self.main = mains[0]
        self.book = book

    def parse(self, part: str) -> Element:
        return etree.fromstring(self.archive.read(part), etree.XMLParser(resolve_entities=False))

    def read(self, part: str) -> Element:
        """A part without its namespaces, so that Strict and ordinary workbooks read alike."""
        return without_namespaces(self.parse(part))

    def relationships(self, part: str) -> dict[str, Relationship]:
        """By id. Those that lead outside the package, or to nothing, are left out."""
        listing = self._names.get(relationships_part(part).lower())
        found = {}
        for link in self.read(listing).iter("Relationship") if listing else ():
            path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target", "")))
            target = self._names.get(posixpath.normpath(path).lstrip("/").lower())
            if target and link.get("TargetMode") != "External":
                kind = link.get("Type", "").rpartition("/")[2]
                found[link.get("Id", "")] = Relationship(kind, target)
        return found

    def outside_targets(self, part: str) -> dict[str, str]:
        """By id, the addresses of the relationships that leave the package."""
        listing = self._names.get(relationships_part(part).lower())
        links = self.read(listing).iterfind("*[@TargetMode='External']") if listing else ()
        return {link.get("Id", ""): link.get("Target", "") for link in links}

    def related(self, part: str, kind: str) -> list[str]:
        return [link.part for link in self.relationships(part).values() if link.kind == kind]

    def read_related(self, part: str, kind: str) -> Element:
        """The first related part of a kind, or an empty element."""
        parts = self.related(part, kind)
        return self.read(parts[0]) if parts else etree.Element(kind)

    @cached_property
    def sheets(self) -> list[SheetEntry]:
        links = self.relationships(self.main)
        entries = []
        for sheet in self.book.iterfind("sheets/sheet"):
            name, link = sheet.get("name", ""), links.get(sheet.get("id", ""))
            if link:
                hidden = sheet.get("state", "visible") != "visible"
                entries.append(SheetEntry(name, link.part, hidden, link.kind == "chartsheet"))
            elif sheet.get("id"):
                raise DocumentError("The workbook is damaged: one of its sheets is missing.")
        if not entries:
            raise DocumentError("The workbook has no sheets.")
        return entries


@contextmanager
def open_package(path: Path) -> Iterator[Package]:
    """Open a workbook. Damage that shows while it is open becomes a DocumentError."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield Package(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise DocumentError("The workbook is damaged: it cannot be unpacked.") from error
    except etree.XMLSyntaxError as error:
        raise DocumentError("The workbook is damaged: its XML is not well formed.") from error
    except (ValueError, LookupError, ArithmeticError) as error:
        raise DocumentError("The workbook is damaged: it holds an impossible value.") from error


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def without_namespaces(root: Element) -> Element:
    for element in root.iter("*"):
        element.tag = etree.QName(element).localname
        for name in [name for name in element.attrib if "}" in name]:
            element.set(name.rpartition("}")[2], element.attrib.pop(name))
    return root


def find(parent: Element, path: str) -> Element:
    """A descendant, or an empty element, so that absent settings read as their defaults."""
    found = parent.find(path)
    return etree.Element("absent") if found is None else found


def flag(element: Element, name: str, default: bool = False) -> bool:
    value = element.get(name)
    return default if value is None else value in ("1", "true")


def number(element: Element, name: str, default: float = 0) -> float:
    try:
        value = float(element.get(name, default))
    except ValueError:
        return default
    return value if math.isfinite(value) else default


def integer(element: Element, name: str, default: int = 0) -> int:
    return int(number(element, name, default))
