"""HTML and SVG as their author meant them to look, beside their source."""

import re
from functools import partial
from pathlib import Path
from typing import Any

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.text import preview_as_text, preview_text
from blindgrade.documents.previews.web import page, svg
from blindgrade.documents.previews.web.resources import Neighbours, Resources, no_neighbours
from blindgrade.documents.text_encoding import decode_text

MOST_BYTES = 64 << 20
# A drawing is sharp at any size, so an icon is enlarged.
LEAST_SIDE = 480
LONGEST_SIDE = 16_000

_CHARSET = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def preview_web_page(path: Path, folder: Path, neighbours: Neighbours = no_neighbours) -> Preview:
    if path.stat().st_size > MOST_BYTES:
        return preview_as_text(path, folder, "This page is too large to be laid out here.")
    parts, resources = Gathering(folder), Resources(neighbours)
    html = page.clean_page(_decode(path.read_bytes()), resources)
    part = parts.add(html.encode(errors="replace"), ".html", page.MEDIA_TYPE)
    return _with_source(path, parts, resources, {"page": part})


def preview_svg(path: Path, folder: Path, neighbours: Neighbours = no_neighbours) -> Preview:
    if path.stat().st_size > MOST_BYTES:
        return preview_as_text(path, folder, "This drawing is too large to be drawn here.")
    parts, resources = Gathering(folder), Resources(neighbours)
    try:
        drawing = svg.clean_svg(path.read_bytes(), resources)
    except etree.XMLSyntaxError as error:
        fault = f"This drawing has a fault on line {error.lineno}, and cannot be drawn."
        return preview_as_text(path, folder, fault)
    except DocumentError:
        return preview_as_text(path, folder, "This file is named as a drawing, but holds none.")
    longest = max(drawing.width, drawing.height)
    scale = min(max(longest, LEAST_SIDE), LONGEST_SIDE) / longest
    picture = {
        "part": parts.add(drawing.content, ".svg", svg.MEDIA_TYPE),
        "width": max(round(drawing.width * scale), 1),
        "height": max(round(drawing.height * scale), 1),
    }
    section = {"kind": "image", "layout": {"pages": [picture]}, "first_part": 0}
    return _with_source(path, parts, resources, {"drawing": section})


def _with_source(
    path: Path, parts: Gathering, resources: Resources, layout: dict[str, Any]
) -> Preview:
    layout["left_out"] = sorted(map(str, resources.left_out))
    layout["source"] = parts.include(partial(preview_text, path))
    return parts.finish("web", layout)


def _decode(content: bytes) -> str:
    """Editors change a file's encoding and leave its label, so valid UTF-8 outranks the label."""
    label = _CHARSET.search(content[:4096])
    encodings = ["utf-8-sig"]
    if label and not re.match(rb"(?i)utf|iso-8859-1$|latin-?1|(us-)?ascii", label[1]):
        encodings.append(label[1].decode())
    for encoding in encodings if b"\0" not in content[:4096] else []:
        try:
            return content.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    return decode_text(content)
