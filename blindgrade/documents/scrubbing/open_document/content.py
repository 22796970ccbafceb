"""The people, paths and session ids in content.xml and styles.xml."""

import base64
import re

from lxml import etree

from blindgrade.documents.scrubbing.field_codes import FIELD_CODE, FIELD_RESULT, property_stand_in
from blindgrade.documents.scrubbing.names import (
    Authors,
    is_local_path,
    last_segment,
    names_a_file,
    scrub_alt_text,
    scrub_link_label,
    signature_of,
)
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.safe_xml import (
    Element,
    detach,
    drop_attributes,
    find_all,
    local_name,
    qualified,
)

HREF = "{http://www.w3.org/1999/xlink}href"

_ODF = "{urn:oasis:names:tc:opendocument:xmlns"
_TEXT, _DRAW, _SVG = f"{_ODF}:text:1.0}}", f"{_ODF}:drawing:1.0}}", f"{_ODF}:svg-compatible:1.0}}"
_NEUTRAL_TIME = "2000-01-01T00:00:00"
_STAND_INS = {
    **dict.fromkeys(["author-name", "initial-creator", "creator", "printed-by"], "Author"),
    **dict.fromkeys(["sender-firstname", "sender-lastname"], "Author"),
    **dict.fromkeys(["author-initials", "sender-initials"], "A"),
    **dict.fromkeys(["sender-email", "sender-street"], "Address"),
    "file-name": "Document",
    "template-name": "Normal",
}
_PROPERTY_FIELDS = (
    *("title", "subject", "keywords", "description", "user-defined"),
    *("creation-date", "creation-time", "modification-date", "modification-time"),
    *("print-date", "print-time", "editing-cycles", "editing-duration"),
)
_THEME_PARTS = {"theme", "theme-colors", "color-table"}
# How formulas and table names refer to another spreadsheet.
_OTHER_FILE = re.compile(r"'(?:file|https?|smb):(?:[^']|'')*/((?:[^'/]|'')*)'(?=#)")


def scrub_content(root: Element, nesting: Nesting) -> None:
    _rename_people(root, nesting)
    _freeze_fields(root, nesting)
    _scrub_drawings(root, nesting)
    for element in root.iter(etree.Element):
        for key, value in element.items():
            if key.endswith(("}rsid", "}paragraph-rsid")):
                nesting.removed("Editing session ids")
                del element.attrib[key]
            elif key == HREF:
                neutral = _neutral_address(element, value)
                element.set(key, nesting.replaced("Path of a linked file", value, neutral))
            elif key.endswith(("}title", "}name")) and local_name(element) == "a":
                element.set(key, scrub_link_label(value, nesting))
            elif key.endswith("}name") and local_name(element) in _THEME_PARTS:
                element.set(key, nesting.replaced("Name of a theme", value, "Office"))
            elif key.endswith("}dde-topic"):
                element.set(
                    key, nesting.replaced("Path of a linked file", value, last_segment(value))
                )
            elif "'#" in value and (link := _OTHER_FILE.search(value)):
                nesting.replaced("Path of a linked file", link[0], f"'file:///{link[1]}'")
                element.set(key, _OTHER_FILE.sub(r"'file:///\1'", value))
    for scenario in find_all(root, "scenario"):
        for comment in drop_attributes(scenario, "comment"):  # "Created by ... on ..."
            nesting.removed("Author of a scenario", comment)


def _rename_people(root: Element, nesting: Nesting) -> None:
    authors = Authors(nesting)
    for remark in find_all(root, "annotation", "change-info"):
        name = remark.findtext("{*}creator", "")
        for child in list(remark):
            kind = local_name(child)
            if kind == "creator":
                child.text = authors.name(name)
            elif kind in {"creator-initials", "sender-initials"}:
                child.text = authors.initials(name)
            elif kind in {"date", "date-string"}:
                if child.text and child.text != _NEUTRAL_TIME:
                    nesting.removed("Dates of comments and changes")
                child.text = _NEUTRAL_TIME
                if local_name(remark) == "annotation":  # a change must have a date
                    detach(child)
        # A note that came from Excel starts with its author's name.
        first = next((e for e in remark.iter(f"{_TEXT}p", f"{_TEXT}span") if e.text), None)
        line = "".join(next(remark.iter(f"{_TEXT}p"), remark).itertext())
        is_signed = signature_of(line, {name})
        if is_signed and first is not None and (first.text or "").startswith(name):
            first.text = authors.name(name) + (first.text or "").removeprefix(name)


def _freeze_fields(root: Element, nesting: Nesting) -> None:
    """With the properties gone, a field would go blank, or print the name of whoever opens it."""
    for field in list(root.iter(*(_TEXT + name for name in (*_STAND_INS, *_PROPERTY_FIELDS)))):
        name, text = local_name(field), "".join(field.itertext())
        if text == "???":  # LibreOffice fills in a sheet's header only as it prints
            continue
        nesting.removed(FIELD_CODE, name)
        stand_in = _STAND_INS.get(name) or property_stand_in(field.get(f"{_TEXT}name", ""))
        field.text = nesting.replaced(FIELD_RESULT, text, stand_in or text)
        field.tag = f"{_TEXT}span"
        field.attrib.clear()
        del field[:]


def _scrub_drawings(root: Element, nesting: Nesting) -> None:
    for text in list(root.iter(f"{_SVG}title", f"{_SVG}desc")):
        text.text = scrub_alt_text(text.text or "", nesting)
        if not text.text:
            detach(text)
    for number, frame in enumerate(root.iter(f"{_DRAW}frame"), start=1):
        if names_a_file(name := frame.get(qualified(frame, "name"), "")):
            nesting.removed("Name of a picture or sound", name)
            frame.set(qualified(frame, "name"), f"Picture {number}")
    for inline in find_all(root, "binary-data"):
        scrubbed = nesting.scrub(base64.b64decode(inline.text or ""))
        inline.text = base64.b64encode(scrubbed).decode()


def _neutral_address(element: Element, address: str) -> str:
    """One step up from the package is the folder that the file lies in."""
    kind = local_name(element)
    is_remote_source = kind.endswith("-source") and "://" in address
    if not (is_local_path(address) or is_remote_source):
        return address
    if kind in {"image", "plugin", "sound", "background-image", "fill-image"}:
        return "../linked" + "".join(re.findall(r"\.\w{1,5}$", address))
    if kind == "a" and re.match(r"\.\./(?!\.\./)", address):
        return address  # beside the file or below it
    return "../" + last_segment(address.partition("?")[0])
