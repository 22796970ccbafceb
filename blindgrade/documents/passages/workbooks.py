"""A workbook's words. Rows are streamed, and numbers are passed over."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from openpyxl.utils import column_index_from_string, get_column_letter

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.office import (
    Element,
    Package,
    joined_runs,
    link_ids,
    name_of,
    words_in,
)
from blindgrade.documents.passages.passage import Passage

_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_PRINT_STYLE = re.compile(r'&(?:"[^"]*"|\d+|K[0-9A-Fa-f+-]{6}|[BIUESXYOH])')
_PRINT_FIELD = re.compile(r"&[A-Z]")
_NOTES = {"comments": "note", "threadedComment": "comment"}


def read_workbook(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, nesting)
        book, links = package.parse(package.main), package.links(package.main)
        strings = _SharedStrings(package)
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            name = sheet.get("name", "")
            yield Passage("the name of a sheet", name)
            if sheet.get("state", "visible") != "visible":
                name = f"(hidden) {name}"
            for link_id in link_ids(sheet):
                yield from _read_sheet(package, package.claim(links[link_id].target), name, strings)
        yield from words_in(book, "the workbook")
        yield from package.follow_all(package.main, "")
        for text in strings.unused():
            yield Passage("stored text that no cell shows", text)


class _SharedStrings:
    def __init__(self, package: Package) -> None:
        self._texts: list[str] = []
        for part in package.related(package.main, "sharedStrings"):
            with package.archive.open(package.claim(part)) as stream:
                for _, item in etree.iterparse(stream, tag="{*}si", resolve_entities=False):
                    self._texts.append(_unescaped(joined_runs(item)))
                    _drop_up_to(item)
        self._used = bytearray(len(self._texts))

    def use(self, index: int) -> str:
        self._used[index] = True
        return self._texts[index]

    def unused(self) -> Iterator[str]:
        return (text for text, used in zip(self._texts, self._used, strict=True) if not used)


def _read_sheet(
    package: Package, part: str, sheet: str, strings: _SharedStrings
) -> Iterator[Passage]:
    with package.archive.open(part) as stream:
        rows = etree.iterparse(stream, tag="{*}row", resolve_entities=False, huge_tree=True)
        number = 0
        for _, row in rows:
            # The anchors of form controls have an element of the same name, with no children.
            if len(row) or row.get("r"):
                number = int(row.get("r") or number + 1)
                yield from _read_row(row, number, sheet, strings)
                _drop_up_to(row)
        rest = rows.root
    assert rest is not None
    yield from _read_settings(package, part, rest, sheet)
    for kind, what in _NOTES.items():
        for notes in package.related(part, kind):
            for note in package.parse(notes).iter("{*}comment", "{*}threadedComment"):
                text = joined_runs(note) or note.findtext("{*}text") or ""
                yield Passage(f"{sheet}!{note.get('ref', '')}, {what}", _unescaped(text))
    yield from package.follow_all(part, f"sheet {sheet}")


def _read_row(row: Element, number: int, sheet: str, strings: _SharedStrings) -> Iterator[Passage]:
    named, unnamed_since = "", 0
    for cell in row:
        address, kind = cell.get("r"), cell.get("t")
        if address:
            named, unnamed_since = address, 0
        else:
            unnamed_since += 1
            column = column_index_from_string(named.rstrip("0123456789")) if named else 0
            address = f"{get_column_letter(column + unnamed_since)}{number}"
        for child in cell:
            tag, text = str(child.tag), child.text
            if tag.endswith("}v"):
                if text and kind in ("s", "str"):
                    text = strings.use(int(text)) if kind == "s" else _unescaped(text)
                    yield Passage(f"{sheet}!{address}", text)
            elif tag.endswith("}is"):
                yield Passage(f"{sheet}!{address}", _unescaped(joined_runs(child)))
            elif text and tag.endswith("}f"):
                yield Passage(f"{sheet}!{address}, formula", f"={text}")


def _read_settings(package: Package, part: str, rest: Element, sheet: str) -> Iterator[Passage]:
    for section in rest.iterchildren("*"):
        for element in section.iterchildren("*"):
            if name_of(section) == "headerFooter":
                what = "header" if name_of(element).endswith("Header") else "footer"
                yield Passage(f"sheet {sheet}, {what}", _printed(element.text or ""))
                continue
            cells = element.get("ref") or element.get("sqref") or section.get("sqref")
            place = f"{sheet}!{cells.partition(' ')[0]}" if cells else f"sheet {sheet}"
            yield from words_in(element, place)
            for link_id in link_ids(element):
                yield from package.follow(part, link_id, place)


def _printed(codes: str) -> str:
    pieces = (_PRINT_FIELD.sub(" ", _PRINT_STYLE.sub("", one)) for one in codes.split("&&"))
    return _unescaped("&".join(pieces))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _drop_up_to(element: Element) -> None:
    element.clear()
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]
