"""What a deck holds besides its pictures: speaker notes, comments, and which slides are hidden."""

import posixpath
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree

from blindgrade.documents.previews.pdf_comments import anonymous_author


class _Deck:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self.package = package
        self.names = {name.lower(): name for name in package.namelist()}

    def read(self, part: str) -> etree._Element:
        """A missing part reads as an empty one."""
        name = self.names.get(part.lower()) or self.names.get(unquote(part).lower())
        content = self.package.read(name) if name else b"<missing/>"
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, huge_tree=True))

    def related(self, part: str, *kinds: str) -> dict[str, str]:
        """The parts that `part` refers to, by relationship id."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): posixpath.normpath(
                posixpath.join("/", folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self.read(posixpath.join(folder, "_rels", f"{name}.rels"))
            if link.get("Type", "").rpartition("/")[2] in kinds
        }

    def find(self, part: str, kinds: tuple[str, ...], *tags: str) -> Iterator[etree._Element]:
        for target in self.related(part, *kinds).values():
            yield from self.read(target).iter(*(f"{{*}}{tag}" for tag in tags))


def read_slides(path: Path) -> list[dict[str, Any]]:
    """For each slide in order, those of `hidden`, `notes` and `comments` that it has."""
    with zipfile.ZipFile(path) as package:
        deck = _Deck(package)
        main = next(iter(deck.related("", "officeDocument").values()), "ppt/presentation.xml")
        authors = {
            author.get("id"): anonymous_author(author.get("name", ""))
            for author in deck.find(main, ("commentAuthors", "authors"), "cmAuthor", "author")
        }
        slides = deck.related(main, "slide")
        return [
            _describe(deck, slides[str(value)], authors)
            for entry in deck.read(main).iterfind("{*}sldIdLst/{*}sldId")
            for name, value in entry.items()
            if str(name).endswith("}id") and value in slides
        ]


def _describe(deck: _Deck, slide: str, authors: dict[str | None, str]) -> dict[str, Any]:
    notes = (
        _text(shape)
        for shape in deck.find(slide, ("notesSlide",), "sp")
        # The rest of a notes page is its number, date, header and footer.
        if any(mark.get("type", "body") == "body" for mark in shape.iter("{*}ph"))
    )
    comments = [
        {"author": authors.get(comment.get("authorId"), ""), "text": text}
        for comment in deck.find(slide, ("comments",), "cm", "reply")
        if (text := comment.findtext("{*}text", "").strip() or _text(comment))
    ]
    facts = {
        "hidden": deck.read(slide).get("show") in ("0", "false"),
        "notes": "\n".join(filter(None, notes)),
        "comments": comments,
    }
    return {name: value for name, value in facts.items() if value}


def _text(owner: etree._Element) -> str:
    return "\n".join(
        "".join(
            "\n" if etree.QName(piece).localname == "br" else piece.text or ""
            for piece in paragraph.iter("{*}t", "{*}br")
        )
        for paragraph in owner.iterfind("{*}txBody/{*}p")
    ).strip()
