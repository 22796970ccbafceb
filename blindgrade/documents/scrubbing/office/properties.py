"""The properties that Office shows under File › Info. Every file gets the same ones."""

from lxml import etree

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import Family
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.package import Package, Part
from blindgrade.documents.scrubbing.safe_xml import local_name

PROPERTY_KINDS = {
    *("core-properties", "extended-properties", "custom-properties"),
    *("extendedProperties", "customProperties"),  # in the strict dialect
}
_NAMES = {
    "creator": "Author",
    "lastModifiedBy": "Last saved by",
    "created": "Created",
    "modified": "Last saved",
    "lastPrinted": "Last printed",
    "revision": "Times saved",
    "contentStatus": "Status",
    "TotalTime": "Minutes of editing",
    "HyperlinkBase": "Base of links",
    **{name: name.title() for name in ("title", "subject", "description", "keywords", "category")},
    **{name: name for name in ("Application", "Company", "Manager", "Template")},
    "AppVersion": "Application version",
}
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


def note_properties(package: Package, family: Family, nesting: Nesting) -> None:
    constant = dict(zip(("Application", "AppVersion"), _APPLICATIONS[family], strict=True))
    for link in package.root.relationships:
        if link.kind not in PROPERTY_KINDS or not isinstance(link.target, Part):
            continue
        try:
            properties = link.target.find_all("property", *_NAMES)
        except (etree.XMLSyntaxError, DocumentError):
            nesting.removed("Properties that could not be read")
            continue
        for element in properties:
            name, text = local_name(element), "".join(element.itertext()).strip()
            if name in {"creator", "lastModifiedBy"} and text:
                nesting.people.add(text)
            if name != "property":
                nesting.replaced(_NAMES[name], text, constant.get(name, ""))
            elif not element.get("name", "").startswith("MSIP_Label"):
                nesting.removed("Custom property", f"{element.get('name')}: {text}")
            elif element.get("name", "").endswith("_Name"):
                nesting.removed("Sensitivity label", text)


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
