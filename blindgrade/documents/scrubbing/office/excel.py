import re

from lxml import etree

from blindgrade.documents.scrubbing.names import is_local_path, last_segment
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.office.excel_comments import rename_commenters
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.office.shared_strings import share_strings
from blindgrade.documents.scrubbing.safe_xml import drop_attributes, local_name, rewrite_attribute

_PROVENANCE = {
    "fileVersion": "Application and build",
    "absPath": "Saved path",
    "alternateUrls": "Addresses of a linked workbook",
    "fileRecoveryPr": "Recovery state",
    "creationId": "Ids of shapes",
    **dict.fromkeys(["revisionPtr", "ArchID"], "Document and revision ids"),
    **dict.fromkeys(["calcFeatures", "extCalcPr"], "Version of the calculation engine"),
    **dict.fromkeys(["webPublishItems", "webPublishObjects"], "Web publishing settings"),
}
# Each element's attributes, with their labels.
_PROVENANCE_ATTRIBUTES = {
    "calcPr": {"calcId": "Version of the calculation engine"},
    "workbookPr": {"filterPrivacy": "Settings for saving"},
    "workbookView": dict.fromkeys(
        ["xWindow", "yWindow", "windowWidth", "windowHeight"], "Window position"
    ),
    "fileSharing": {"userName": "Reserved by"},
    "pivotCacheDefinition": {
        "refreshedBy": "Pivot table refreshed by",
        **dict.fromkeys(["refreshedDate", "refreshedDateIso"], "Date of a pivot table"),
    },
    # The comment is "Created by ... on ...".
    "scenario": dict.fromkeys(["user", "comment"], "Author of a scenario"),
    "protectedRange": {"securityDescriptor": "People allowed to edit"},
    "connection": {"odcFile": "Path of a data source"},
}
_REVISION_IDS = [
    f"{{http://schemas.microsoft.com/office/spreadsheetml/{version}}}uid"
    for version in (
        *("2014/revision", "2015/revision2", "2016/revision3"),
        *("2016/revision9", "2017/revision16"),
    )
]
_ACCOUNT = re.compile(r"(?i)\b(User ID|UID|Password|PWD|WSID|Workstation ID)=[^;]*")
_FOLDERS = re.compile(r"""(?:\b[A-Za-z]:|\\)\\[^;"`']*\\|(?<==)/[^;"`']*/""")
_DEFAULT_FOLDER = re.compile(r"(?i)\b(DefaultDir)=[^;]*")
_ASKS_FOR_PATH = re.compile(r'(?i)CELL\(\s*"filename"|INFO\(\s*"directory"')


def scrub_workbook(package: Package, nesting: Nesting) -> None:
    package.remove(_PROVENANCE, nesting)
    for element in package.find_all(*_PROVENANCE_ATTRIBUTES):
        for attribute, label in _PROVENANCE_ATTRIBUTES[local_name(element)].items():
            for value in drop_attributes(element, attribute):
                nesting.removed(label, value if re.search(r"[^\d.-]", value) else "")
    for part in package.parts():
        # A note that mirrors a threaded comment is tied to it by this id.
        if part.xml is not None and local_name(part.xml) != "comments":
            if any(key in part.xml.attrib for key in _REVISION_IDS):
                nesting.removed("Document and revision ids")
            etree.strip_attributes(part.xml, *_REVISION_IDS)
    for number, view in enumerate(package.main.find_all("customWorkbookView"), start=1):
        if view.get("personalView") in {"1", "true"}:
            name = view.get("name", "")
            view.set("name", nesting.replaced("Personal view", name, f"Personal view {number}"))
    _scrub_paths(package, nesting)
    _scrub_computed_paths(package, nesting)
    rename_commenters(package, nesting)
    share_strings(package, nesting)


def _scrub_paths(package: Package, nesting: Nesting) -> None:
    for source in package.find_all("connection", "textPr", "dbPr", "ddeLink"):
        before = dict(source.attrib)
        rewrite_attribute(source, "sourceFile", last_segment)
        rewrite_attribute(source, "ddeTopic", last_segment)
        rewrite_attribute(source, "command", lambda query: _FOLDERS.sub("", query))
        rewrite_attribute(source, "connection", _scrub_connection)
        if before != dict(source.attrib):
            # No value: a connection may hold a password.
            nesting.removed("Folders and accounts of a data source")


def _scrub_connection(connection: str) -> str:
    return _FOLDERS.sub("", _DEFAULT_FOLDER.sub(r"\1=", _ACCOUNT.sub(r"\1=", connection)))


def _scrub_computed_paths(package: Package, nesting: Nesting) -> None:
    """CELL("filename") leaves `folder\\[name.xlsx]Sheet` as the cell's cached value."""
    for formula in package.find_all("f"):
        if not _ASKS_FOR_PATH.search(formula.text or ""):
            continue
        for value in formula.itersiblings("{*}v"):
            text = re.sub(r"^.*\[.*\]", "[Workbook.xlsx]", value.text or "")
            text = re.sub(r"^[^[]*\.xl[st][xmb]?$", "Workbook.xlsx", text)
            text = "" if is_local_path(text) or "://" in text else text
            value.text = nesting.replaced("Path shown by a formula", value.text or "", text) or None
