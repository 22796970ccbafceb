import io
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pikepdf
import pypdfium2

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.passage import Passage, unread, within

_STRINGS = {
    "/Contents": "comment",
    "/Subj": "comment",
    "/V": "form value",
    "/TU": "tooltip",
    "/URI": "link",
    "/F": "link",
    "/Title": "bookmark",
    "/Alt": "alt text",
    "/ActualText": "alt text",
    "/JS": "script",
}
# PDFium's marks for a hyphen at the end of a line.
_HYPHENS = str.maketrans({"\x02": "-\n", "\ufffe": "-\n", "\r": ""})


def read_pdf(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with pikepdf.open(path) as pdf, closing(pypdfium2.PdfDocument(path)) as document:
        seen: set[tuple[int, int]] = set()
        for index in range(len(document)):
            place = f"page {index + 1}"
            with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
                text = text_page.get_text_range().translate(_HYPHENS)
            yield Passage(place, text) if text.strip() else unread(place, "a scan or blank page")
            if index < len(pdf.pages):
                annotations = pdf.pages[index].obj.get("/Annots")
                yield from _read_objects(annotations, place, seen, nesting)
        for key in ("/Outlines", "/AcroForm", "/StructTreeRoot", "/Names", "/AF"):
            yield from _read_objects(pdf.Root.get(key), "", seen, nesting)
        streams = (one for one in pdf.objects if isinstance(one, pikepdf.Stream))
        if any(stream.get("/Subtype") == "/Image" for stream in streams):
            yield unread("", "pictures")


def _read_objects(
    start: object, place: str, seen: set[tuple[int, int]], nesting: Nesting
) -> Iterator[Passage]:
    """The strings in all that `start` leads to, short of a page or another page's annotation."""
    waiting = [start]
    while waiting:
        node = waiting.pop()
        if not isinstance(node, pikepdf.Array | pikepdf.Dictionary) or node.objgen in seen:
            continue
        if node.is_indirect:
            seen.add(node.objgen)
        if isinstance(node, pikepdf.Array):
            waiting += reversed(list(node))
        elif node.get("/Type") != "/Page":
            yield from _read_dictionary(node, place, nesting)
            waiting += [value for key, value in node.items() if key not in ("/Kids", "/EF")]
            if not place:
                waiting.append(node.get("/Kids"))


def _read_dictionary(node: pikepdf.Dictionary, place: str, nesting: Nesting) -> Iterator[Passage]:
    attached = node.get("/EF")
    if isinstance(attached, pikepdf.Dictionary):
        name, stream = str(node.get("/UF") or node.get("/F") or ""), attached.get("/F")
        yield Passage(within(place, "the name of an attachment"), name)
        if isinstance(stream, pikepdf.Stream):
            content = io.BytesIO(stream.read_bytes())
            yield from nesting.read(content, name=name, place=within(place, f"attachment {name}"))
        return
    for key, what in _STRINGS.items():
        value = node.get(key)
        for string in list(value) if isinstance(value, pikepdf.Array) else [value]:
            if isinstance(string, pikepdf.String):
                yield Passage(within(place, what), str(string))
