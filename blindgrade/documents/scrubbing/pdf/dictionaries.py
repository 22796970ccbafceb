"""Metadata that is held in keys, at any depth."""

from pikepdf import Array, Dictionary, Name, Object, Pdf, String

from blindgrade.documents.scrubbing.names import (
    Authors,
    is_local_path,
    last_segment,
    scrub_alt_text,
)
from blindgrade.documents.scrubbing.pdf.objects import as_list, dictionaries, drop, keep_only

# Programs add private keys to the catalog, so it keeps only those that a reader acts on.
_CATALOG = {
    *("/Type", "/Pages", "/PageLabels", "/Names", "/Dests", "/ViewerPreferences", "/PageLayout"),
    *("/PageMode", "/Outlines", "/Threads", "/OpenAction", "/AA", "/URI", "/AcroForm", "/Lang"),
    *("/StructTreeRoot", "/MarkInfo", "/OutputIntents", "/OCProperties", "/Collection", "/AF"),
}
_ANYWHERE = {"/Metadata", "/PieceInfo", "/LastModified", "/OPI", "/CreatorInfo"}
# Some programs copy these from the Info dictionary to others.
_INFO_TEXT = {"/Author", "/Creator", "/Producer", "/CreationDate", "/ModDate"}
_FORM = {"/Fields", "/NeedAppearances", "/CO", "/DR", "/DA", "/Q"}
# pdfTeX records the path and properties of each included PDF. The others are private data.
_PRIVATE_PREFIXES = ("/PTEX.", "/AAPL:", "/ITXT", "/ADBE_FillSign")
_FILE_NAME_KEYS = ("/F", "/UF", "/DOS", "/Mac", "/Unix", "/URI")


def scrub_dictionaries(pdf: Pdf) -> None:
    keep_only(pdf.trailer, {"/Root", "/Size"})
    keep_only(pdf.Root, _CATALOG)
    drop(pdf.Root.get("/ViewerPreferences"), "/DisplayDocTitle")
    drop(pdf.Root.get("/Names"), "/IDS", "/URLS")
    # A static XFA form repeats the ordinary one, with its designer's metadata.
    keep_only(pdf.Root.get("/AcroForm"), _FORM)
    for thread in as_list(pdf.Root.get("/Threads")):
        drop(thread, "/I")
    authors = Authors()
    for page in pdf.pages:
        drop(page.obj, "/Thumb")
        for annotation in as_list(page.obj.get("/Annots")):
            if isinstance(annotation, Dictionary):
                _scrub_annotation(annotation, authors)
    for dictionary in dictionaries(pdf):
        _scrub_dictionary(dictionary)


def _scrub_annotation(annotation: Object, authors: Authors) -> None:
    drop(annotation, "/M", "/CreationDate", "/NM")
    # On a form's widget, /T is the name of the field.
    if "/T" in annotation and annotation.get("/Subtype") != Name.Widget:
        annotation.T = String(authors.name(str(annotation.T)))


def _scrub_dictionary(dictionary: Object) -> None:
    keys = set(dictionary.keys())
    for key in keys:
        if key.startswith(_PRIVATE_PREFIXES) or (key in _ANYWHERE and _is_meta(dictionary[key])):
            del dictionary[key]
    if "/V" in keys and isinstance(dictionary.V, Dictionary) and "/ByteRange" in dictionary.V:
        drop(dictionary, "/V", "/Lock")  # a signature, with its certificate
    if "/Usage" in keys:
        drop(dictionary.Usage, "/User")
    drop(dictionary, *(key for key in keys & _INFO_TEXT if isinstance(dictionary[key], String)))
    if "/Alt" in keys and isinstance(dictionary.Alt, String):
        description = str(dictionary.Alt)
        if scrub_alt_text(description) != description:
            dictionary.Alt = String(scrub_alt_text(description))
    for key in keys.intersection(_FILE_NAME_KEYS):
        if isinstance(dictionary[key], String) and is_local_path(path := str(dictionary[key])):
            dictionary[key] = String(last_segment(path))


def _is_meta(value: Object) -> bool:
    """The author chooses the keys of some dictionaries: a destination may be called Metadata."""
    return not (
        isinstance(value, Array | Name)
        or (isinstance(value, Dictionary) and isinstance(value.get("/D"), Array))
    )
