"""A whole web page as one file that is safe to open, even from a disk with no headers."""

import re
from functools import partial
from html import escape
from html.parser import HTMLParser

import nh3

from blindgrade.documents.previews.web import vocabulary
from blindgrade.documents.previews.web.css import clean_css, linked_css
from blindgrade.documents.previews.web.resources import LeftOut, Resources
from blindgrade.documents.previews.web.svg import clean_attribute, embed

MEDIA_TYPE = "text/html; charset=utf-8"
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'"
)
# nh3 drops an address with any other scheme before `clean_attribute` can take note of it.
SCHEMES = {"attachment", "blob", "cid", "data", "file", "ftp", "http", "https", "mailto", "tel"}
UNSHOWN_TAGS = {"script", "style", "template", "iframe", "noembed", "datalist", "metadata"}

_HEAD = (
    f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    "<style>canvas:empty::before { display: block; padding: 2em 1em; border: 1px dashed #888; "
    "background: #fff; color: #555; font: 14px sans-serif; text-align: center; "
    'content: "A script draws here. Scripts do not run in this preview." }</style>'
)
_DOCTYPE = re.compile(r"""doctype[\w\s"'./:-]*""", re.IGNORECASE | re.ASCII)
_CUSTOM_TAG = re.compile(r"(?!annotation-xml|font-face|color-profile)[a-z][a-z0-9]*-[a-z0-9-]*")


def clean_page(html: str, resources: Resources) -> str:
    """nh3 cleans the body. What it cannot keep is rebuilt around that, from cleaned values."""
    survey = Survey(html)
    resources.left_out |= survey.left_out
    body = nh3.clean(
        # What a page offers in place of its scripts is exactly what should show.
        re.sub(r"(?i)</?noscript\b[^<>]*>", "", html),
        tags={*vocabulary.HTML_TAGS, *vocabulary.SVG_TAGS, *vocabulary.MATH_TAGS}
        | set(filter(_CUSTOM_TAG.fullmatch, survey.tags)),
        clean_content_tags=UNSHOWN_TAGS,
        attributes={"*": set(vocabulary.ATTRIBUTES)},
        generic_attribute_prefixes=set(vocabulary.ATTRIBUTE_PREFIXES),
        attribute_filter=partial(clean_attribute, resources),
        url_schemes=SCHEMES,
        link_rel=None,
    )
    styles = "".join(_style(sheet, resources) for sheet in survey.sheets)
    root, opening = (_opening(tag, survey.roots[tag], resources) for tag in ("html", "body"))
    return f"{survey.doctype}{root}<head>{_HEAD}{styles}</head>{opening}{body}</body></html>"


def _style(sheet: dict[str, str], resources: Resources) -> str:
    embedding = partial(embed, resources)
    if "href" in sheet:
        css = linked_css(sheet["href"], resources, embedding)
    else:
        css = clean_css(re.sub(r"<!\[CDATA\[|\]\]>", "", sheet["css"]), resources, embedding)
    return f'<style media="{escape(sheet["media"])}">{css}</style>'


def _opening(tag: str, attributes: dict[str, str], resources: Resources) -> str:
    kept = [
        f' {name}="{escape(cleaned)}"'
        for name, value in attributes.items()
        if re.fullmatch(r"[a-z][a-z0-9-]*", name)
        and (cleaned := clean_attribute(resources, tag, name, value)) is not None
    ]
    return f"<{tag}{''.join(kept)}>"


class Survey(HTMLParser):
    """Finds a page's styles, and what it will lose. Safety does not rest on this reading."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.doctype = ""
        self.tags: set[str] = set()
        self.left_out: set[LeftOut] = set()
        self.roots: dict[str, dict[str, str]] = {"html": {}, "body": {}}
        self.sheets: list[dict[str, str]] = []
        self._in_style = False
        self._templates = 0
        # HTMLParser gives up at an unknown marked section, which a browser takes for a comment.
        self.feed(re.sub(r"<!\[(?!CDATA\[)", "<!", html))

    def handle_decl(self, decl: str) -> None:
        # An old doctype, or none, asks for older rules of layout, which the author saw too.
        if not self.tags and _DOCTYPE.fullmatch(decl):
            self.doctype = f"<!{decl}>"

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in reversed(attrs)}
        self.tags.add(tag)
        self._templates += tag == "template"
        is_script = tag == "script" and "json" not in values.get("type", "")
        if is_script or any(name.startswith("on") for name in values):
            self.left_out.add(LeftOut.SCRIPTS)
        if tag in vocabulary.PLAYERS_AND_FRAMES or (
            tag == "img" and "srcset" in values and "src" not in values
        ):
            self.left_out.add(LeftOut.EMBEDDED)
        if self._templates:
            return
        media = values.get("media", "all")
        if tag in self.roots:
            self.roots[tag] = values | self.roots[tag]
        elif tag == "style":
            self.sheets.append({"css": "", "media": media})
            self._in_style = True
        elif tag == "link" and {"stylesheet", "alternate"}.intersection(
            values.get("rel", "").lower().split()
        ) == {"stylesheet"}:
            self.sheets.append({"href": values.get("href", ""), "media": media})

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False
        self._templates = max(self._templates - (tag == "template"), 0)

    def handle_data(self, data: str) -> None:
        if self._in_style:
            self.sheets[-1]["css"] += data
