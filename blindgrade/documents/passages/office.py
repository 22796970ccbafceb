"""What Word, PowerPoint and Excel files share: parts, the links between them, and drawings."""

import html
import posixpath
import re
import zipfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import IO
from urllib.parse import unquote

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.passage import Passage, unread, within

Element = etree._Element

_LARGEST_XML = 1 << 30
_CHUNK_BYTES = 1 << 20
_CACHED_STRING = re.compile(rb'<(?:\w+:)?s v="([^"]*)"')
_PARTS = {
    "chart": "chart",
    "chartEx": "chart",
    "comments": "comment",
    "diagramData": "diagram",
    "externalLink": "linked workbook",
    "glossaryDocument": "building blocks",
    "handoutMaster": "handout master",
    "notesMaster": "notes master",
    "notesSlide": "speaker notes",
    "pivotCacheDefinition": "pivot table",
    "pivotTable": "pivot table",
    "slideLayout": "layout",
    "slideMaster": "slide master",
    "table": "table",
}
_WORDLESS = {"calcChain", "diagramDrawing", "font", "fontTable", "theme", "themeOverride"}
_RECORDINGS = {"audio", "media", "video"}
_LABELS = {
    "descr": "alt text",
    "alt": "alt text",
    "altText": "alt text",
    "title": "alt text",
    "tooltip": "tooltip",
    "display": "link",
    "instr": "field code",
    "string": "watermark",
    "formatCode": "number format",
    "prompt": "input message",
    "promptTitle": "input message",
    "error": "error message",
    "errorTitle": "error message",
}
_LABELS_BY_ELEMENT = {
    ("docPr", "name"): "name of a shape",
    ("cNvPr", "name"): "name of a shape",
    ("bookmarkStart", "name"): "bookmark",
    ("section", "name"): "name of a section",
    ("definedName", "name"): "defined name",
    ("listItem", "displayText"): "list of choices",
    ("alias", "val"): "name of a control",
    ("docVar", "val"): "variable",
    ("tblCaption", "val"): "alt text",
    ("tblDescription", "val"): "alt text",
    ("s", "v"): "",
}
_TEXTS = {"v", "f", "text", "definedName", "formula", "formula1", "formula2"}


@dataclass(frozen=True)
class Link:
    kind: str
    target: str
    is_external: bool


def name_of(node: Element | str) -> str:
    """Local names cover both the strict and the transitional namespaces."""
    return (node if isinstance(node, str) else str(node.tag)).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if name_of(key) == name), "")


def link_ids(element: Element) -> list[str]:
    return [value for key, value in element.items() if "/relationships}" in key]


def labels_of(element: Element, place: str) -> Iterator[Passage]:
    """The words in an element's attributes."""
    for key, value in element.items():
        name = name_of(key)
        what = _LABELS.get(name) or _LABELS_BY_ELEMENT.get((name_of(element), name))
        if what is not None:
            yield Passage(within(place, what), value)


def joined_runs(parent: Element) -> str:
    nodes = parent.iter("{*}t", "{*}br", "{*}tab")
    return "".join(node.text or "" if name_of(node) == "t" else "\n" for node in nodes)


def words_in(root: Element, place: str) -> Iterator[Passage]:
    for element in root.iter("*"):
        yield from labels_of(element, place)
        name = name_of(element)
        if name in ("p", "text") and len(element):
            yield Passage(place, joined_runs(element))
        elif name in _TEXTS:
            yield Passage(place, element.text or "")


def _rest_of_tag(stream: IO[bytes]) -> bytes:
    rest = bytearray()
    while (byte := stream.read(1)) and byte != b">":
        rest += byte
    return bytes(rest)


class Package:
    """Reads each part once, under the first place from which it is reached."""

    def __init__(self, archive: zipfile.ZipFile, nesting: Nesting) -> None:
        self.archive = archive
        self._nesting = nesting
        self._names = {name.lower(): name for name in archive.namelist()}
        self._links: dict[str, dict[str, Link]] = {}
        self._followed: set[tuple[str, str]] = set()
        self._seen: set[str] = set()
        mains = self.related("", "officeDocument")
        if not mains:
            raise DocumentError("The file is damaged: its main part is missing.")
        self.main = mains[0]

    def claim(self, part: str) -> str:
        """Keep `follow` away from a part that the caller reads itself."""
        self._seen.add(part)
        return part

    def parse(self, part: str) -> Element:
        if self.archive.getinfo(part).file_size > _LARGEST_XML:
            raise DocumentError("The file is too large to read: a part unpacks to over 1 GiB.")
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        return etree.fromstring(self.archive.read(self.claim(part)), parser)

    def links(self, part: str) -> dict[str, Link]:
        if part not in self._links:
            self._links[part] = dict(self._read_links(part))
        return self._links[part]

    def related(self, part: str, kind: str) -> list[str]:
        links = self.links(part).values()
        return [link.target for link in links if link.kind == kind and not link.is_external]

    def follow(self, part: str, link_id: str, place: str) -> Iterator[Passage]:
        link = self.links(part).get(link_id)
        if link is None or (part, link_id) in self._followed:
            return
        self._followed.add((part, link_id))
        if link.is_external:
            yield Passage(within(place, "link"), unquote(link.target))
        elif link.target not in self._seen and link.kind not in _WORDLESS:
            yield from self._read_part(link, place)

    def follow_all(self, part: str, place: str, *, but: Collection[str] = ()) -> Iterator[Passage]:
        for link_id, link in self.links(part).items():
            if link.kind not in but:
                yield from self.follow(part, link_id, place)

    def _read_part(self, link: Link, place: str) -> Iterator[Passage]:
        part = self.claim(link.target)
        extension = posixpath.splitext(part)[1].lower()
        if link.kind in _RECORDINGS:
            yield unread(place, "a recording")
        elif link.kind in ("image", "hdphoto") and extension != ".svg":
            yield unread(place, "a picture")
        elif link.kind == "pivotCacheRecords":  # may be a million rows, nearly all numbers
            with self.archive.open(part) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    for value in _CACHED_STRING.findall(chunk + _rest_of_tag(stream)):
                        yield Passage(place, html.unescape(value.decode(errors="replace")))
        elif extension == ".xml" and link.kind != "aFChunk":
            place = within(place, _PARTS.get(link.kind, ""))
            yield from words_in(self.parse(part), place or "the file’s settings")
            yield from self.follow_all(part, place)
        elif extension == ".vml":  # seldom well-formed
            root = etree.fromstring(self.archive.read(part), etree.HTMLParser(encoding="utf-8"))
            for box in () if root is None else root.iter("div"):
                yield Passage(within(place, "text box"), "".join(box.itertext()))
            yield from self.follow_all(part, place)
        else:
            what = "macros" if link.kind == "vbaProject" else "embedded file"
            with self.archive.open(part) as stream:
                yield from self._nesting.read(stream, name=part, place=within(place, what))

    def _read_links(self, part: str) -> Iterator[tuple[str, Link]]:
        folder, name = posixpath.split(part)
        listing = self._names.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        for link in self.parse(listing).iter("{*}Relationship") if listing else ():
            kind, target = link.get("Type", "").rpartition("/")[2], link.get("Target", "")
            if link.get("TargetMode") == "External":
                yield link.get("Id", ""), Link(kind, target, is_external=True)
                continue
            path = posixpath.normpath(posixpath.join("/", folder, unquote(target)))
            if found := self._names.get(path.lstrip("/").lower()):
                yield link.get("Id", ""), Link(kind, found, is_external=False)
