"""HTML and SVG, with what a browser hides: a download shows its source too."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from blindgrade.documents.passages.passage import Passage, unread, within
from blindgrade.documents.text_encoding import decode_text

_INLINE_TAGS = (
    "a abbr b bdi bdo big cite code del dfn em font i ins kbd mark q s samp small span "
    "strike strong sub sup textPath time tspan tt u var wbr"
)
_INLINE = frozenset(_INLINE_TAGS.split())
_ATTRIBUTES = {
    "alt": "alt text",
    "aria-label": "alt text",
    "title": "tooltip",
    "href": "link",
    "src": "link",
    "action": "link",
    "value": "form value",
    "placeholder": "form value",
    "content": "metadata",
}
_PICTURES = {"img", "image", "canvas", "video", "audio"}
_DATA_ADDRESS = re.compile(r"data:[\w/+.-]*;base64,[\w+/=\s]*")


def read_web_page(path: Path) -> Iterator[Passage]:
    return read_html(decode_text(path.read_bytes()))


def read_html(html: str) -> Iterator[Passage]:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    if html.strip():
        yield from _read_tree(etree.fromstring(html.encode(errors="replace"), parser))


def read_svg(path: Path) -> Iterator[Passage]:
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True)
    root = etree.fromstring(path.read_bytes(), parser)
    yield from _read_tree(root)
    if root.find(".//{*}path") is not None:
        yield unread("", "shapes, which may be letters")


def _read_tree(root: etree._Element | None) -> Iterator[Passage]:
    if root is None:
        return
    pieces: list[str] = []
    line = 1
    for event, node in etree.iterwalk(root.getroottree(), events=("start", "end", "comment", "pi")):
        here = f"line {node.sourceline}"
        if event in ("comment", "pi"):
            yield Passage(within(here, "comment"), node.text or "")
            pieces.append(node.tail or "")
            continue
        name = str(node.tag).rpartition("}")[2]
        if name not in _INLINE:
            yield Passage(f"line {line}", _DATA_ADDRESS.sub("", "".join(pieces)))
            pieces.clear()
            if event == "start":
                line = node.sourceline or line
        if event == "end":
            pieces.append(node.tail or "")
            continue
        if name == "tspan" and {"x", "y", "dy"} & set(node.keys()):
            pieces.append("\n")
        pieces.append(node.text or "")
        if name in _PICTURES:
            yield unread(here, "a picture or recording")
        for key, value in node.items():
            what = _ATTRIBUTES.get(key.rpartition("}")[2].rpartition(":")[2])
            if what and not value.startswith(("data:", "#")):
                yield Passage(within(here, what), value)
    yield Passage(f"line {line}", "".join(pieces))
