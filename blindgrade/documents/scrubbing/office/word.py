import re

from lxml import etree

from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, Authors
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.office.word_fields import freeze_bound_controls, freeze_fields
from blindgrade.documents.scrubbing.safe_xml import Element, drop_attributes, local_name, qualified

_SESSIONS = "Editing session ids"
_PROVENANCE = {
    **dict.fromkeys(["rsids", "rsid"], _SESSIONS),
    **dict.fromkeys(["proofState", "proofErr"], "Marks of the spelling checker"),
    **dict.fromkeys(["attachedSchema", "schemaLibrary"], "Attached schemas"),
    **dict.fromkeys(
        ["saveThroughXslt", "savePreviewPicture", "removePersonalInformation", "removeDateAndTime"],
        "Settings for saving",
    ),
    "creationId": "Drawing ids",
    "docId": "Document id",
    "attachedTemplate": "Attached template",
    "docVars": "Document variables",
    "mailMerge": "Mail merge source",
}
_SESSION_ATTRIBUTE = re.compile(r"\}(rsid\w*|textId|anchorId|editId|dateUtc|durableId)$")
_DATES = "Dates of comments and changes"
_IDS = {
    "dateUtc": _DATES,
    "anchorId": "Drawing ids",
    "editId": "Drawing ids",
    "durableId": "List ids",
}
_DATE_REQUIRED = {"moveFromRangeStart", "moveToRangeStart"}


def scrub_document(package: Package, nesting: Nesting) -> None:
    package.remove(_PROVENANCE, nesting)
    authors = Authors(nesting)
    threaded = _number_threaded_comments(package)
    dropped = set()
    for part in package.parts():
        if part.xml is None or "wordprocessingml" not in str(part.xml.tag):
            continue
        freeze_fields(part.xml, nesting)
        freeze_bound_controls(part.xml, nesting)
        in_comments = local_name(part.xml) == "comments"
        for element in part.xml.iter(etree.Element):
            for key, value in element.items():
                if key.endswith("}author"):
                    _rename_author(element, value, authors, nesting)
                elif key.endswith("}paraId") and in_comments and value in threaded:
                    element.set(key, threaded[value])
                elif key.endswith("}paraId") or _SESSION_ATTRIBUTE.search(key):
                    del element.attrib[key]
                    dropped.add(local_name(key))
    for name in sorted(dropped):
        nesting.removed(_SESSIONS if name.startswith("rsid") else _IDS.get(name, "Paragraph ids"))
    for permission in package.find_all("permStart"):
        if address := permission.attrib.pop(qualified(permission, "ed"), None):
            nesting.removed("Person allowed to edit", str(address))
            permission.set(qualified(permission, "edGrp"), "everyone")


def _rename_author(element: Element, name: str, authors: Authors, nesting: Nesting) -> None:
    element.set(qualified(element, "author"), authors.name(name))
    drop_attributes(element, "initials")
    if set(drop_attributes(element, "date")) - {NEUTRAL_TIME}:
        nesting.removed(_DATES)
    if local_name(element) == "comment":
        element.set(qualified(element, "initials"), authors.initials(name))
    elif local_name(element) in _DATE_REQUIRED:
        element.set(qualified(element, "date"), NEUTRAL_TIME)


def _number_threaded_comments(package: Package) -> dict[str, str]:
    """Replies and resolved marks find their comments by paragraph id, so those get new ones."""
    numbers: dict[str, str] = {}
    for comment in package.find_all("commentEx"):
        for key, value in comment.items():
            if local_name(key) in {"paraId", "paraIdParent"}:
                comment.set(key, numbers.setdefault(value, f"{len(numbers) + 1:08X}"))
    return numbers
