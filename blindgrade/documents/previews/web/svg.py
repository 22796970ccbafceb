"""SVG, and the rules for attributes that it shares with HTML."""

import re
from dataclasses import dataclass
from functools import partial

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.previews.web import vocabulary
from blindgrade.documents.previews.web.css import clean_css
from blindgrade.documents.previews.web.resources import (
    LeftOut,
    Resources,
    data_address,
    looks_like_svg,
    media_type_of,
)
from blindgrade.documents.scrubbing.safe_xml import Element, detach, local_name

MEDIA_TYPE = "image/svg+xml"
# A link to it still looks like a link, and goes nowhere.
NO_TARGET = "#link-not-followed"

_SVG = "http://www.w3.org/2000/svg"
_TAGS = {
    _SVG: vocabulary.SVG_TAGS | {"style"},
    "http://www.w3.org/1999/xhtml": vocabulary.HTML_TAGS | {"style", "body"},
    "http://www.w3.org/1998/Math/MathML": vocabulary.MATH_TAGS,
}
_ATTRIBUTE_NAMESPACES = {
    "",
    "{http://www.w3.org/1999/xlink",
    "{http://www.w3.org/XML/1998/namespace",
}
_TAKE_PICTURES = {"image", "feImage", "img", "input", "video", "body", "table", "td", "th"}
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_NUMBER = r"[-+]?(?:\d{1,9}\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
# What a browser window would give a drawing that states no size.
_WINDOW = (1280.0, 960.0)


@dataclass(frozen=True)
class Drawing:
    content: bytes
    width: float
    height: float


def clean_svg(content: bytes, resources: Resources) -> Drawing:
    """Raises XMLSyntaxError for a file that a browser would not draw either."""
    root = _parse(content)
    if local_name(root) != "svg":
        raise DocumentError("The file is not a drawing.")
    if root.tag == "svg":
        # Drawings cut from web pages lack their namespace.
        root.set("xmlns", _SVG)
        root = _parse(etree.tostring(root))
    if root.tag != f"{{{_SVG}}}svg":
        raise DocumentError("The file is not a drawing.")
    for element in list(root.iter()):
        _clean_element(element, resources)
    width, height = _fix_size(root)
    etree.cleanup_namespaces(root)
    return Drawing(etree.tostring(root, encoding="utf-8"), width, height)


def clean_attribute(resources: Resources, tag: str, name: str, value: str) -> str | None:
    """What an attribute may be in HTML or SVG. None removes it."""
    if name in vocabulary.ADDRESS_ATTRIBUTES:
        if name == "href" and value.strip().startswith("#"):
            return value.strip()
        if tag == "a":
            return NO_TARGET if name == "href" else None
        if tag in _TAKE_PICTURES and (tag, name) != ("video", "src"):
            return embed(resources, value)
        if tag == "use":
            resources.left_out.add(LeftOut.MISSING)
        return None
    if name in vocabulary.CSS_ATTRIBUTES:
        return clean_css(value, resources, partial(embed, resources))
    if name == "attributeName":
        return value if value in vocabulary.ANIMATED_ATTRIBUTES else None
    is_known = name in vocabulary.ATTRIBUTES or name.startswith(vocabulary.ATTRIBUTE_PREFIXES)
    return value if is_known else None


def embed(resources: Resources, address: str) -> str | None:
    """A picture or font as a `data:` address, whose type comes from its content."""
    content = resources.read(address)
    if content is None:
        return None
    if media_type := media_type_of(content):
        return data_address(content, media_type)
    if looks_like_svg(content):
        try:
            with resources.inside(address):
                return data_address(clean_svg(content, resources).content, MEDIA_TYPE)
        except (DocumentError, etree.XMLSyntaxError):
            pass
    resources.left_out.add(LeftOut.EMBEDDED)
    return None


def _parse(content: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        # A photograph in a drawing is one very long attribute. Entities are bounded without this.
        huge_tree=b"<!ENTITY" not in content.replace(b"\0", b""),
    )
    return etree.fromstring(content.lstrip(b" \t\r\n"), parser)


def _clean_element(element: Element, resources: Resources) -> None:
    namespace, _, tag = str(element.tag).removeprefix("{").rpartition("}")
    if tag == "script" or any(name.lower().startswith("on") for name in element.attrib):
        resources.left_out.add(LeftOut.SCRIPTS)
    if tag in vocabulary.PLAYERS_AND_FRAMES:
        resources.left_out.add(LeftOut.EMBEDDED)
    if tag not in _TAGS.get(namespace, ()):
        detach(element)
        return
    for key, value in element.items():
        prefix, _, name = key.rpartition("}")
        is_known = prefix in _ATTRIBUTE_NAMESPACES
        kept = clean_attribute(resources, tag, name, value) if is_known else None
        if kept is None:
            del element.attrib[key]
        else:
            element.set(key, _as_xml(kept))
    if tag == "style":
        css = "".join([element.text or "", *(child.tail or "" for child in element)])
        del element[:]
        element.text = _as_xml(clean_css(css, resources, partial(embed, resources)))


def _as_xml(css: str) -> str:
    """A CSS escape can stand for a character that XML does not allow."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", css)


def _fix_size(root: Element) -> tuple[float, float]:
    """The size in pixels. A drawing gets the view box that it needs in order to scale."""
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    box = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))]
    if len(box) != 4 or min(box[2:]) <= 0:
        box = [0, 0, width or _WINDOW[0], height or _WINDOW[1]]
        root.set("viewBox", " ".join(f"{number:g}" for number in box))
    width = width or (height * box[2] / box[3] if height else box[2])
    return width, height or width * box[3] / box[2]


def _length(text: str) -> float:
    match = re.fullmatch(rf"({_NUMBER})([a-z]*)", text.strip())
    return max(float(match[1]) * _PIXELS.get(match[2], 0), 0) if match else 0
