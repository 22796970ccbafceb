"""SVG files, written again without all that does not draw."""

import re

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.markup.addresses import scrub_address, scrub_css
from blindgrade.documents.scrubbing.markup.credits import is_credit
from blindgrade.documents.scrubbing.names import is_file_name
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.safe_xml import Element, detach, local_name

MATPLOTLIB_ID = "matplotlib."

_EDITOR = re.compile(
    r"inkscape|sodipodi|ns\.adobe\.com|adobe:ns|bohemiancoding|serif\.com|figma\.com|vectornator|"
    r"boxy-svg|corel\.com|krita\.org|microsoft\.com/visio|openoffice\.org|sun\.com/xmlns|c2pa\.org|"
    r"purl\.org/dc|creativecommons\.org|rdf-syntax"
)


def scrub_svg(data: bytes, nesting: Nesting) -> bytes:
    root = _parse(data)
    style_sheets = _take_prolog(root, nesting)
    # A style sheet or a script may find an element by its id.
    rename_ids = data.count(MATPLOTLIB_ID.encode()) == data.count(
        f'id="{MATPLOTLIB_ID}'.encode()
    ) + data.count(b"matplotlib.org")
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if what := _kind_of_metadata(node, root):
            words = node.itertext() if isinstance(node.tag, str) else [node.text or ""]
            nesting.removed(what, " ".join(" ".join(words).split())[:200])
            detach(node)
            continue
        _scrub_attributes(node, nesting, rename_ids=rename_ids)
        if local_name(node) == "style" and node.text:
            node.text = scrub_css(node.text, nesting)
        waiting.extend(reversed(node))
    # draw.io keeps its own copy of the drawing here, with the browser's name and the time.
    if root.get("content", "").startswith(("<mxfile", "%3Cmxfile")):
        nesting.removed("Editor's data", root.attrib.pop("content")[:200])
    etree.cleanup_namespaces(root)
    return style_sheets + etree.tostring(root, encoding="utf-8")


def _parse(data: bytes) -> Element:
    parser = etree.XMLParser(
        # libxml2 bounds the growth of internal entities, which drawing programs do use.
        resolve_entities="internal",
        no_network=True,
        # An embedded photograph can pass the usual limit of 10 MB for one value.
        huge_tree=b"<svg" in data and b"<!ENTITY" not in data,
    )
    try:
        return etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        line = (error.lineno or 1) + data.count(b"\n", 0, len(data) - len(data.lstrip()))
        raise DocumentError(
            f"The drawing is not well-formed XML at line {line}, so no browser shows it."
        ) from error


def _take_prolog(root: Element, nesting: Nesting) -> bytes:
    """Of all that stands outside the root, only style sheets change the picture."""
    kept = b""
    for node in [*reversed(list(root.itersiblings(preceding=True))), *root.itersiblings()]:
        if isinstance(node, etree._ProcessingInstruction) and node.target == "xml-stylesheet":
            text = re.sub(
                r"""(href=["'])([^"']*)""",
                lambda link: link[1] + scrub_address(link[2], nesting),
                node.text or "",
            )
            kept += f"<?xml-stylesheet {text}?>".encode()
        else:
            nesting.removed("Comment", (node.text or "").strip()[:200])
    return kept


def _kind_of_metadata(node: Element, root: Element) -> str | None:
    if not isinstance(node.tag, str):
        return "Comment"
    name = local_name(node)
    if node is root:
        return None
    if name == "metadata":
        return "Metadata"
    if _is_editors(node.tag) or _EDITOR.search(node.get("requiredExtensions", "")):
        return "Editor's data"
    if name in {"title", "desc"}:
        text = node.text or ""
        if node.getparent() is not root:
            is_metadata = is_credit(text, among_the_work=True)
        else:
            # An author who thought of screen readers wrote these as part of the work.
            is_label = any(key == "role" or key.startswith("aria-") for key in root.attrib)
            is_metadata = not is_label or is_credit(text) or is_file_name(text)
        if is_metadata:
            return "Title" if name == "title" else "Description"
    return None


def _is_editors(name: str) -> bool:
    return bool(_EDITOR.search(name.rpartition("}")[0]))


def _scrub_attributes(element: Element, nesting: Nesting, *, rename_ids: bool) -> None:
    for key, value in element.items():
        name = local_name(key)
        if _is_editors(key):
            tells = name in {"version", "docname", "export-filename", "absref", "docbase"}
            nesting.removed("Editor's data", f"{name}: {value}" if tells else "")
            del element.attrib[key]
        elif key == "id" and value.startswith(MATPLOTLIB_ID):
            (nesting.removed if rename_ids else nesting.left)("Program's name in ids", "matplotlib")
            if rename_ids:
                element.set(key, value.removeprefix(MATPLOTLIB_ID))
        elif name in {"href", "src", "base"}:
            element.set(key, scrub_address(value, nesting))
        elif "url(" in value:
            element.set(key, scrub_css(value, nesting))
