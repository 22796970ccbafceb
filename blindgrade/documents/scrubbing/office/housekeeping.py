"""The parts that describe a file and its history, and hold none of the work."""

from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part, Relationship
from blindgrade.documents.scrubbing.office.properties import PROPERTY_KINDS

# Each label with the last words of its relationships' types.
_KINDS = {
    "Thumbnail": "thumbnail",
    "Sensitivity label": "classificationlabels",
    "Custom XML": "customXml",
    "Data of add-ins": "customProperty tags webextensiontaskpanes",
    "Printer settings": "printerSettings",
    "Attached template": "attachedTemplate",
    "Custom keys and toolbars": "keyMapCustomizations attachedToolbars",
    "Digital signature": "origin vbaProjectSignature vbaProjectSignatureAgile "
    "vbaProjectSignatureV3",
    "List of people": "people",
    "Dates and ids of comments": "commentsIds commentsExtensible",
    "Assigned tasks": "documenttasks documenttask",
    "Data of the writing assistant": "intelligence",
    "Change history": "changesInfo revisionInfo slideUpdateInfo",
    # caches that only some programs write
    "Calculation order": "calcChain",
    "Second copy of the styles": "stylesWithEffects",
}
_LABELS = {kind: label for label, kinds in _KINDS.items() for kind in kinds.split()}
_GOOGLE, _GOOGLE_LABEL = "http://customschemas.google.com/", "Data of Google's editors"
_GOOGLE_ELEMENTS = ("sheetsCustomData", "slidesCustomData", "docsCustomData")


def drop_housekeeping(package: Package, nesting: Nesting) -> None:
    main, root = package.main, package.root
    # At the top, all but the document and a macro's ribbon is about the file.
    kept = [link for link in root.relationships if link.target is main]
    kept = kept[:1] + [link for link in root.relationships if link.kind == "extensibility"]
    for link in root.relationships:
        if link not in kept and link.kind not in PROPERTY_KINDS:
            nesting.removed(_label(link) or "A program's private data")
    root.relationships = []
    for link in kept:
        if isinstance(link.target, Part):
            root.relate(link.type, link.target)
    for part in package.parts():
        links = [link for link in part.relationships if _label(link) or link.kind in PROPERTY_KINDS]
        for link in links:
            address = link.target if isinstance(link.target, str) else ""
            nesting.removed(_label(link) or "Properties", address)
        part.unrelate(links)
    package.remove(dict.fromkeys(_GOOGLE_ELEMENTS, _GOOGLE_LABEL), nesting)


def _label(link: Relationship) -> str | None:
    return _GOOGLE_LABEL if link.type.startswith(_GOOGLE) else _LABELS.get(link.kind)
