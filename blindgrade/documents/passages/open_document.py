import posixpath
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from openpyxl.utils import get_column_letter

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.office import Element, attribute, name_of
from blindgrade.documents.passages.passage import Passage, quoted, unread, within

_ASIDES = {
    "annotation": "comment",
    "note": "note",
    "notes": "speaker notes",
    "deletion": "tracked deletion",
    "header": "header",
    "footer": "footer",
    "text-box": "",
}
_LABELS = {"formula": "formula", "string-value": "", "current-value": "form value"}
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_LAST_COLUMN = 18278


def read_open_document(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            folder, name = posixpath.split(member.filename)
            if name in ("content.xml", "styles.xml"):
                parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
                root = etree.fromstring(archive.read(member), parser)
                place = "embedded object" if folder else "page style" * (name == "styles.xml")
                yield from _Reader().read(root, place)
            elif folder in ("Pictures", "Media", "media") and name:
                yield unread("", "pictures or recordings")
            elif name.startswith("Object") and not folder:
                with archive.open(member) as stream:
                    yield from nesting.read(stream, name=name, place="embedded file")


class _Reader:
    def __init__(self) -> None:
        self._under = ""
        self._paragraphs = self._pages = 0

    def read(self, element: Element, place: str) -> Iterator[Passage]:
        name = name_of(element)
        if name in ("p", "h"):
            pieces: list[str] = []
            place = place or self._place_of(element)
            others = list(self._gather(element, place, pieces))
            yield Passage(place, "".join(pieces))
            yield from others
            return
        if name in ("title", "desc") and not len(element):
            yield Passage(within(place, "alt text"), element.text or "")
        elif name == "table" and not place:
            yield from self._read_table(element)
            return
        elif name == "page":
            self._pages += 1
            place = within(place, f"slide {self._pages}")
        place = within(place, _ASIDES.get(name, ""))
        yield from _labels_of(element, place)
        for child in element.iterchildren("*"):
            yield from self.read(child, place)

    def _place_of(self, paragraph: Element) -> str:
        text = "".join(paragraph.itertext()).strip()
        self._paragraphs += bool(text)
        if text and name_of(paragraph) == "h":
            self._under, self._paragraphs = f"under {quoted(text)}", 0
            return f"heading {quoted(text)}"
        return f"paragraph {max(self._paragraphs, 1)} {self._under}".rstrip()

    def _gather(self, parent: Element, place: str, pieces: list[str]) -> Iterator[Passage]:
        pieces.append(parent.text or "")
        for child in parent.iterchildren("*"):
            name = name_of(child)
            if name in _SPACES:
                pieces.append(_SPACES[name])
            elif name in _ASIDES or ":drawing:" in str(child.tag):
                yield from self.read(child, place)
            else:
                yield from _labels_of(child, place)
                yield from self._gather(child, place, pieces)
            pieces.append(child.tail or "")

    def _read_table(self, table: Element) -> Iterator[Passage]:
        sheet = attribute(table, "name")
        yield Passage("the name of a sheet or table", sheet)
        number = 1
        for row in _rows_of(table):
            column = 1
            for cell in row.iterchildren("*"):
                if len(cell) or attribute(cell, "formula"):
                    letters = get_column_letter(min(column, _LAST_COLUMN))
                    yield from self.read(cell, f"{sheet}!{letters}{number}")
                column += int(attribute(cell, "number-columns-repeated") or 1)
            number += int(attribute(row, "number-rows-repeated") or 1)
        for shapes in table.iterchildren("{*}shapes", "{*}forms"):
            yield from self.read(shapes, f"sheet {sheet}")


def _rows_of(parent: Element) -> Iterator[Element]:
    """Those in groups too, but not those of a table in a cell."""
    for child in parent.iterchildren("*"):
        if name_of(child) == "table-row":
            yield child
        elif "row" in name_of(child):
            yield from _rows_of(child)


def _labels_of(element: Element, place: str) -> Iterator[Passage]:
    for key, value in element.items():
        name = name_of(key)
        if name in _LABELS:
            yield Passage(within(place or "body", _LABELS[name]), value)
        elif name == "href" and (name_of(element) == "a" or ":" in value or value[:2] == ".."):
            yield Passage(within(place, "link"), unquote(value))
