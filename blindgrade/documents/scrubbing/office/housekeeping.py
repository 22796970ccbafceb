"""The parts that describe a file and its history, and hold none of the work."""

from blindgrade.documents.formats import Family
from blindgrade.documents.scrubbing.office.package import Package, Part

# By the last word of the relationship's type.
_HOUSEKEEPING = {
    # properties, labels and the data of add-ins
    *("core-properties", "extended-properties", "custom-properties", "thumbnail"),
    *("classificationlabels", "customXml", "customProperty", "tags"),
    # the author's machine and signature
    *("printerSettings", "attachedTemplate", "keyMapCustomizations", "attachedToolbars"),
    *("vbaProjectSignature", "vbaProjectSignatureAgile", "vbaProjectSignatureV3"),
    # who did what, and when
    *("people", "commentsIds", "commentsExtensible", "documenttasks", "documenttask"),
    *("intelligence", "changesInfo", "revisionInfo", "slideUpdateInfo"),
    # caches that only some programs write
    *("calcChain", "stylesWithEffects"),
}
_GOOGLE = "http://customschemas.google.com/"

_APPLICATIONS = {
    Family.DOCUMENT: ("Microsoft Office Word", "16.0000"),
    Family.SLIDES: ("Microsoft Office PowerPoint", "16.0000"),
    Family.WORKBOOK: ("Microsoft Excel", "16.0300"),
}
_SCHEMAS = "http://schemas.openxmlformats.org"
# The names are present and empty, or some readers supply their own.
_CORE = (
    f'<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:creator/><cp:lastModifiedBy/></cp:coreProperties>"
)


def drop_housekeeping(package: Package) -> None:
    main, root = package.main, package.root
    # At the top, all but the document and a macro's ribbon is about the file.
    kept = [link for link in root.relationships if link.target is main]
    kept = kept[:1] + [link for link in root.relationships if link.kind == "extensibility"]
    root.relationships = []
    for link in kept:
        if isinstance(link.target, Part):
            root.relate(link.type, link.target)
    for part in package.parts():
        part.unrelate(
            link
            for link in part.relationships
            if link.kind in _HOUSEKEEPING or link.type.startswith(_GOOGLE)
        )
    package.remove("sheetsCustomData", "slidesCustomData", "docsCustomData")


def reset_properties(package: Package, family: Family) -> None:
    """LibreOffice lays a file out by the application it names, so all name the same one."""
    application, version = _APPLICATIONS[family]
    base = package.root.relationships[0].type.rpartition("/")[0]
    strict = "purl.oclc.org" in base
    kind = "extendedProperties" if strict else "extended-properties"
    namespace = f"{base.rpartition('/')[0]}/{kind}"
    app = (
        f'<Properties xmlns="{namespace}"><Application>{application}</Application>'
        f"<AppVersion>{version}</AppVersion></Properties>"
    )
    vendor = "application/vnd.openxmlformats"
    package.root.relate(
        f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties",
        Part("docProps/core.xml", f"{vendor}-package.core-properties+xml", _CORE.encode()),
    )
    package.root.relate(
        f"{base}/{kind}",
        Part("docProps/app.xml", f"{vendor}-officedocument.extended-properties+xml", app.encode()),
    )
