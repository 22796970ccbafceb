import re

from lxml import etree

from blindgrade.documents.scrubbing.names import is_local_path, last_segment
from blindgrade.documents.scrubbing.office.excel_comments import rename_commenters
from blindgrade.documents.scrubbing.office.package import Package
from blindgrade.documents.scrubbing.office.shared_strings import share_strings
from blindgrade.documents.scrubbing.safe_xml import drop_attributes, local_name, rewrite_attribute

_PROVENANCE = (
    *("fileVersion", "absPath", "revisionPtr", "fileRecoveryPr", "ArchID", "calcFeatures"),
    *("extCalcPr", "alternateUrls", "webPublishItems", "webPublishObjects", "creationId"),
)
_PROVENANCE_ATTRIBUTES = {
    "calcPr": ("calcId",),
    "workbookPr": ("filterPrivacy",),
    "workbookView": ("xWindow", "yWindow", "windowWidth", "windowHeight"),
    "fileSharing": ("userName",),
    "pivotCacheDefinition": ("refreshedBy", "refreshedDate", "refreshedDateIso"),
    "scenario": ("user", "comment"),  # the comment is "Created by ... on ..."
    "protectedRange": ("securityDescriptor",),
    "connection": ("odcFile",),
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


def scrub_workbook(package: Package) -> None:
    package.remove(*_PROVENANCE)
    for element in package.find_all(*_PROVENANCE_ATTRIBUTES):
        drop_attributes(element, *_PROVENANCE_ATTRIBUTES[local_name(element)])
    for part in package.parts():
        # A note that mirrors a threaded comment is tied to it by this id.
        if part.xml is not None and local_name(part.xml) != "comments":
            etree.strip_attributes(part.xml, *_REVISION_IDS)
    for number, view in enumerate(package.main.find_all("customWorkbookView"), start=1):
        if view.get("personalView") in {"1", "true"}:
            view.set("name", f"Personal view {number}")
    _scrub_paths(package)
    _scrub_computed_paths(package)
    rename_commenters(package)
    share_strings(package)


def _scrub_paths(package: Package) -> None:
    for source in package.find_all("connection", "textPr", "dbPr"):
        rewrite_attribute(source, "sourceFile", last_segment)
        rewrite_attribute(source, "command", lambda query: _FOLDERS.sub("", query))
        rewrite_attribute(source, "connection", _scrub_connection)
    for link in package.find_all("hyperlink"):
        if is_local_path(shown := link.get("display", "")):
            link.set("display", last_segment(shown))


def _scrub_connection(connection: str) -> str:
    return _FOLDERS.sub("", _DEFAULT_FOLDER.sub(r"\1=", _ACCOUNT.sub(r"\1=", connection)))


def _scrub_computed_paths(package: Package) -> None:
    """CELL("filename") leaves `folder\\[name.xlsx]Sheet` as the cell's cached value."""
    for formula in package.find_all("f"):
        if not _ASKS_FOR_PATH.search(formula.text or ""):
            continue
        for value in formula.itersiblings("{*}v"):
            text = re.sub(r"^.*\[.*\]", "[Workbook.xlsx]", value.text or "")
            text = re.sub(r"^[^[]*\.xl[st][xmb]?$", "Workbook.xlsx", text)
            value.text = None if is_local_path(text) or "://" in text else text or None
