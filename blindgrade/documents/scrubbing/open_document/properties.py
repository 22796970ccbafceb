"""meta.xml and settings.xml."""

import re

from lxml import etree

from blindgrade.documents.scrubbing.names import is_local_path
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.safe_xml import Element, detach, find_all, local_name, qualified

_PROPERTIES = {
    "generator": "Application",
    "initial-creator": "Author",
    "creator": "Last saved by",
    "printed-by": "Printed by",
    "creation-date": "Created",
    "date": "Last saved",
    "print-date": "Last printed",
    "editing-cycles": "Times saved",
    "editing-duration": "Time spent editing",
    "keyword": "Keywords",
    "user-defined": "Custom property",
    **{name: name.title() for name in ("title", "subject", "description", "template")},
}
# Other settings decide the layout, and stay.
_SETTINGS = {
    r"PrinterName|FaxName|PrintFaxName": "Printer",
    r"PrinterSetup": "Printer settings",
    r"Rsid|RsidRoot": "Editing session ids",
    r"BuildId": "Application and build",
    r"CurrentDatabase(DataSource|Command)": "Mail merge source",
    r"\w+TableURL": "Folder of palettes",
}


def scrub_meta(root: Element, nesting: Nesting) -> None:
    for element in find_all(root, *_PROPERTIES):
        words = [value for key, value in element.items() if local_name(key) in {"name", "href"}]
        text = (element.text or "").strip()
        if text or local_name(element) == "template":
            shown = filter(None, [*words, text])
            nesting.removed(_PROPERTIES[local_name(element)], ": ".join(shown))
    version = root.get(qualified(root, "version"))
    root.clear()
    etree.SubElement(root, qualified(root, "meta"))
    if version:
        root.set(qualified(root, "version"), version)
    etree.cleanup_namespaces(root)


def scrub_settings(root: Element, nesting: Nesting) -> None:
    for item in find_all(root, "config-item"):
        name, value = item.get(qualified(item, "name"), ""), item.text or ""
        labels = (label for names, label in _SETTINGS.items() if re.fullmatch(names, name))
        is_text = item.get(qualified(item, "type")) == "string"
        if label := next(labels, "Path" if is_text and is_local_path(value) else None):
            detach(item)
            if value:
                nesting.removed(label, value if is_text else "")
