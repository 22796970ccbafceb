"""HTML that goes into a page of ours, with no frame: text and tables, and no layout of its own."""

import re
from collections import defaultdict
from collections.abc import Callable
from html import unescape

import nh3
import tinycss2

from blindgrade.documents.previews.highlighting import CLASSES
from blindgrade.documents.previews.web import vocabulary
from blindgrade.documents.previews.web.page import SCHEMES, UNSHOWN_TAGS, Survey

_CONTROLS = {"button", "select", "textarea", "svg", "title", "noscript"}
_TAGS = vocabulary.HTML_TAGS - _CONTROLS - {"audio", "canvas", "dialog", "form", "input", "video"}
_ATTRIBUTES = {
    "*": {"align", "dir", "id", "style"},
    "a": {"href"},
    "font": {"color"},
    "img": {"alt", "src", "width"},
    "ol": {"start"},
    "span": {"class"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_PROPERTIES = re.compile(
    r"color|background(-color)?|font-(weight|style)|text-(align|decoration)|vertical-align"
    r"|border(-(top|right|bottom|left))?"
)
_HARMLESS_VALUE = re.compile(r"(?:(?:rgba?|hsla?|linear-gradient)\(|[\w\s#%.,/)-])*")
_WEB_ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)


def clean_fragment(html: str, show_picture: Callable[[str, str, str], str]) -> str:
    """`show_picture` gives the HTML for a picture's address, description and width."""
    by_id = _styles_by_id(html)

    def clean_attribute(tag: str, name: str, value: str) -> str | None:
        if name == "id":
            return by_id.get(value)
        if name == "style":
            return _harmless(value) or None
        if name == "class":
            return value if value in CLASSES else None
        if name == "href" and not _WEB_ADDRESS.match(value):
            return None
        # With no brackets in any value, the patterns below can match only real tags.
        return value.replace("<", "%3C").replace(">", "%3E")

    def picture(tag: re.Match[str]) -> str:
        values = {name: unescape(value) for name, value in re.findall(r' (\w+)="([^"]*)"', tag[0])}
        return show_picture(values.get("src", ""), values.get("alt", ""), values.get("width", ""))

    cleaned = nh3.clean(
        html,
        tags=set(_TAGS),
        clean_content_tags=UNSHOWN_TAGS | _CONTROLS,
        attributes=_ATTRIBUTES,
        attribute_filter=clean_attribute,
        url_schemes=SCHEMES,
        link_rel="noopener noreferrer nofollow",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    # An id would collide with the page's own, so it has been made to carry its styles instead.
    cleaned = re.sub(r"<\w[^>]*>", lambda tag: _rename_id(tag[0]), cleaned)
    return re.sub(r"<img\b[^>]*>", picture, cleaned)


def _rename_id(tag: str) -> str:
    return re.sub(r' (\w+)=("[^"]*")', lambda m: f" style={m[2]}" if m[1] == "id" else m[0], tag)


def _styles_by_id(html: str) -> dict[str, str]:
    """pandas colours the cells of a table by their ids."""
    styles: dict[str, str] = defaultdict(str)
    for sheet in Survey(html).sheets:
        for rule in sheet.get("css", "").split("}"):
            selectors, _, declarations = rule.partition("{")
            for selector in selectors.split(","):
                if re.fullmatch(r"#[\w-]+", selector.strip()):
                    styles[selector.strip()[1:]] += _harmless(declarations)
    return styles


def _harmless(css: str) -> str:
    kept = []
    for declaration in tinycss2.parse_blocks_contents(css):
        if declaration.type == "declaration" and _PROPERTIES.fullmatch(declaration.lower_name):
            value = tinycss2.serialize(declaration.value).strip()
            if _HARMLESS_VALUE.fullmatch(value):
                kept.append(f"{declaration.lower_name}:{value};")
    return "".join(kept)
