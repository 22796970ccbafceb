import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.office import (
    Element,
    Package,
    attribute,
    labels_of,
    link_ids,
    name_of,
)
from blindgrade.documents.passages.passage import Passage, quoted, within

_NOTES = {"footnotes": "footnote", "endnotes": "endnote", "comments": "comment"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SEPARATORS = ("separator", "continuationSeparator", "continuationNotice")


def read_word(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, nesting)
        main, headings = package.main, _heading_styles(package)
        yield from _Story(package, main, headings, "").read(package.parse(main))
        for kind in ("header", "footer", *_NOTES):
            for part in package.related(main, kind):
                root = package.parse(part)
                if kind in _NOTES:
                    notes = [one for one in root if attribute(one, "type") not in _SEPARATORS]
                    for number, note in enumerate(notes, start=1):
                        story = _Story(package, part, headings, f"{_NOTES[kind]} {number}")
                        yield from story.read(note)
                else:
                    yield from _Story(package, part, headings, kind).read(root)
                yield from package.follow_all(part, kind)
        yield from package.follow_all(main, "")


def _heading_styles(package: Package) -> set[str]:
    """A style's id is in the author's language, but its name is always English."""
    return {
        attribute(style, "styleId")
        for part in package.related(package.main, "styles")
        for style in package.parse(part).iter("{*}style")
        if attribute(style.find("{*}name"), "val").lower().startswith(("heading", "title"))
    }


class _Story:
    """The body, or one header, note or comment, which is small enough to be its own place."""

    def __init__(self, package: Package, part: str, headings: set[str], name: str) -> None:
        self._package, self._part, self._headings, self._name = package, part, headings, name
        self._under = ""
        self._paragraphs = self._tables = 0

    def read(self, parent: Element, place: str = "") -> Iterator[Passage]:
        place = place or self._name
        for element in parent.iterchildren("*"):
            name = name_of(element)
            if name == "p":
                yield from self._read_paragraph(element, place or self._place_of(element))
            elif name == "tbl" and not place:
                yield from self._read_table(element)
            else:
                yield from self._read_attributes(element, place or self._under)
                yield from self.read(element, place)

    def _place_of(self, paragraph: Element) -> str:
        text = "".join(node.text or "" for node in paragraph.iter("{*}t")).strip()
        self._paragraphs += bool(text)
        if text and attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") in self._headings:
            self._under, self._paragraphs = f"under {quoted(text)}", 0
            return f"heading {quoted(text)}"
        return f"paragraph {max(self._paragraphs, 1)} {self._under}".rstrip()

    def _read_table(self, table: Element) -> Iterator[Passage]:
        self._tables += 1
        place = f"table {self._tables} {self._under}".rstrip()
        rows = 0
        for child in table.iterchildren("*"):
            rows += name_of(child) == "tr"
            yield from self.read(child, f"{place}, row {rows}" if rows else place)

    def _read_paragraph(self, paragraph: Element, place: str) -> Iterator[Passage]:
        texts: dict[str, list[str]] = defaultdict(list)
        others = list(self._gather(paragraph, place, "", texts))
        for what, pieces in texts.items():
            yield Passage(within(place, what), "".join(pieces))
        yield from others

    def _gather(
        self, parent: Element, place: str, what: str, texts: dict[str, list[str]]
    ) -> Iterator[Passage]:
        """Join the runs in `texts`, by what they are, and yield all that is beside them."""
        for element in parent.iterchildren("*"):
            name = name_of(element)
            if name in ("t", "delText"):
                texts[what].append(element.text or "")
            elif name in ("instrText", "delInstrText"):
                texts["field code"].append(element.text or "")
            elif name in _CHARACTERS:
                texts[what].append(_CHARACTERS[name])
            elif name == "txbxContent":
                yield from self.read(element, within(place, "text box"))
            elif name not in ("pPr", "rPr") and not _repeats_its_choice(element):
                yield from self._read_attributes(element, place)
                yield from self._gather(element, place, what or _concealment(element), texts)

    def _read_attributes(self, element: Element, place: str) -> Iterator[Passage]:
        yield from labels_of(element, place or "body")
        if name_of(element) not in ("headerReference", "footerReference"):
            for link_id in link_ids(element):
                yield from self._package.follow(self._part, link_id, place)


def _repeats_its_choice(element: Element) -> bool:
    """A text box is written twice, the second time for older readers."""
    choice = element.getprevious() if name_of(element) == "Fallback" else None
    return choice is not None and choice.find(".//{*}txbxContent") is not None


def _concealment(element: Element) -> str:
    name = name_of(element)
    if name in ("del", "moveFrom"):
        return "tracked deletion"
    vanish = element.find("{*}rPr/{*}vanish") if name == "r" else None
    is_hidden = vanish is not None and attribute(vanish, "val") not in ("0", "false", "off")
    return "hidden text" if is_hidden else ""
