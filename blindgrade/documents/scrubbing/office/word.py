import re

from lxml import etree

from blindgrade.documents.scrubbing.names import NEUTRAL_TIME, Authors
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.office.word_fields import freeze_bound_controls, freeze_fields
from blindgrade.documents.scrubbing.safe_xml import Element, drop_attributes, local_name, qualified

_HISTORY = ("rsids", "rsid", "docId", "proofState", "proofErr")
_MACHINE_SETTINGS = (
    *("attachedTemplate", "docVars", "mailMerge", "attachedSchema", "schemaLibrary"),
    *("saveThroughXslt", "savePreviewPicture", "removePersonalInformation", "removeDateAndTime"),
)
_SESSION_ATTRIBUTE = re.compile(r"\}(rsid\w*|textId|anchorId|editId|dateUtc|durableId)$")
_DATE_REQUIRED = {"moveFromRangeStart", "moveToRangeStart"}


def scrub_document(package: Package) -> None:
    package.remove(*_HISTORY, *_MACHINE_SETTINGS)
    authors = Authors()
    threaded = _number_threaded_comments(package)
    for part in package.parts():
        if part.xml is None or "wordprocessingml" not in str(part.xml.tag):
            continue
        freeze_fields(part.xml)
        freeze_bound_controls(part.xml)
        in_comments = local_name(part.xml) == "comments"
        for element in part.xml.iter(etree.Element):
            for key, value in element.items():
                if key.endswith("}author"):
                    _rename_author(element, value, authors)
                elif key.endswith("}paraId") and in_comments and value in threaded:
                    element.set(key, threaded[value])
                elif key.endswith("}paraId") or _SESSION_ATTRIBUTE.search(key):
                    del element.attrib[key]
    for permission in package.find_all("permStart"):
        if permission.attrib.pop(qualified(permission, "ed"), None):  # an e-mail address
            permission.set(qualified(permission, "edGrp"), "everyone")


def _rename_author(element: Element, name: str, authors: Authors) -> None:
    element.set(qualified(element, "author"), authors.name(name))
    drop_attributes(element, "date", "initials")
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
