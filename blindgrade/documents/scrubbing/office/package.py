"""An Office file as a graph of parts. A part that nothing points to is not in it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing import safe_xml
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.prefixes import with_usual_prefixes
from blindgrade.documents.scrubbing.safe_xml import Element, local_name

_REFERENCES = etree.XPath(
    ".//@r:* | .//@strict:* | .//@vml:relid",
    namespaces={
        "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
        "strict": "http://purl.oclc.org/ooxml/officeDocument/relationships",
        "vml": "urn:schemas-microsoft-com:office:office",
    },
)
# These elements mean something without the part that they point to.
_STAND_ALONE = {"pageSetup", "hyperlink", "blip", "imagedata", "fill", "worksheetSource"}
# The attributes of a removed element that are worth showing.
_TELLING = {"url", "appName", "userId"}
# These are invalid when empty.
_WRAPPERS = {"ext", "extLst", "custDataLst", "customProperties", "Choice", "AlternateContent"}


@dataclass
class Relationship:
    id: str
    type: str
    target: "Part | str"
    external: bool = False

    @property
    def kind(self) -> str:
        return self.type.rpartition("/")[2]


@dataclass(eq=False)
class Part:
    name: str
    content_type: str
    data: bytes
    relationships: list[Relationship] = field(default_factory=list)
    file: Path | None = None
    """Holds a large video or other embedded file, in place of `data`."""

    @cached_property
    def xml(self) -> Element | None:
        """The part's markup, to be edited in place. None for a picture or other embedded file."""
        if not self.data.strip():
            return None
        if self.content_type.endswith("vmlDrawing"):
            # Excel writes HTML's line breaks and conditionals into VML.
            data = re.sub(rb"<br>(?!</br>)", b"<br/>", self.data)
            data = re.sub(rb"<!\[(end)?if[^>]*>", b"", data)
            return with_usual_prefixes(safe_xml.parse(data, name=self.name))
        if is_markup(self.content_type):
            return with_usual_prefixes(safe_xml.parse(self.data, name=self.name))
        return None

    def find_all(self, *names: str) -> list[Element]:
        return [] if self.xml is None else safe_xml.find_all(self.xml, *names)

    def related(self, kind: str) -> list["Part"]:
        targets = (link.target for link in self.relationships if link.kind == kind)
        return [target for target in targets if isinstance(target, Part)]

    def relate(self, type: str, target: "Part") -> None:
        taken = {link.id for link in self.relationships}
        free = next(f"rId{n}" for n in range(1, len(taken) + 2) if f"rId{n}" not in taken)
        self.relationships.append(Relationship(free, type, target))

    def remove(self, *names: str) -> list[Element]:
        """Remove and return elements by name. The relationships that only they used go too."""
        orphaned, removed = set(), self.find_all(*names)
        for element in removed:
            orphaned |= {str(reference) for reference in _REFERENCES(element)}
            _remove_with_wrappers(element)
        if orphaned and self.xml is not None:
            orphaned -= {str(reference) for reference in _REFERENCES(self.xml)}
            self.relationships = [link for link in self.relationships if link.id not in orphaned]
        return removed

    def unrelate(self, links: Iterable[Relationship]) -> None:
        """Remove relationships, and the markup that would dangle without them."""
        ids = {link.id for link in links}
        self.relationships = [link for link in self.relationships if link.id not in ids]
        if not ids or self.xml is None:
            return
        for reference in _REFERENCES(self.xml):
            if reference in ids:
                element = reference.getparent()
                if local_name(element) in _STAND_ALONE:
                    del element.attrib[reference.attrname]
                else:
                    _remove_with_wrappers(element)


@dataclass
class Package:
    root: Part

    @property
    def main(self) -> Part:
        for part in self.root.related("officeDocument"):
            if part.xml is not None:
                return part
        raise DocumentError("The file is damaged: its main part is missing.")

    def parts(self) -> list[Part]:
        """Every part that can be reached, in an order that does not depend on the zip's."""
        found, seen = [self.root], {self.root}
        for part in found:
            for link in sorted(part.relationships, key=lambda link: (len(link.id), link.id)):
                if isinstance(link.target, Part) and link.target not in seen:
                    seen.add(link.target)
                    found.append(link.target)
        return found[1:]

    def related(self, kind: str) -> list[Part]:
        return list(dict.fromkeys(found for part in self.parts() for found in part.related(kind)))

    def find_all(self, *names: str) -> Iterator[Element]:
        for part in self.parts():
            yield from part.find_all(*names)

    def remove(self, labels: Mapping[str, str], nesting: Nesting) -> None:
        """Remove elements by name, and note each under its label."""
        for part in self.parts():
            for element in part.remove(*labels):
                shown = (value for key, value in element.items() if local_name(key) in _TELLING)
                nesting.removed(labels[local_name(element)], next(shown, ""))


def is_markup(content_type: str) -> bool:
    return content_type.endswith("xml") and not content_type.endswith(("svg+xml", "xhtml+xml"))


def _remove_with_wrappers(element: Element) -> None:
    parent = element.getparent()
    safe_xml.detach(element)
    if parent is None or len(parent) or local_name(parent) not in _WRAPPERS:
        return
    if local_name(parent) != "Choice" or parent.getnext() is None:
        _remove_with_wrappers(parent)
