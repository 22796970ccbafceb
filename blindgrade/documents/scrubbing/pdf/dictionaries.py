"""Metadata that is held in keys, at any depth."""

import zlib

from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream, String

from blindgrade.documents.scrubbing.images.blocks import note_xmp
from blindgrade.documents.scrubbing.names import (
    Authors,
    is_local_path,
    last_segment,
    scrub_alt_text,
    scrub_link_label,
)
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.pdf.objects import as_list, dictionaries, drop, keep_only
from blindgrade.documents.scrubbing.pdf.properties import INFO_NAMES

# Programs add private keys to the catalog, so it keeps only those that a reader acts on.
_CATALOG = {
    *("/Type", "/Pages", "/PageLabels", "/Names", "/Dests", "/ViewerPreferences", "/PageLayout"),
    *("/PageMode", "/Outlines", "/Threads", "/OpenAction", "/AA", "/URI", "/AcroForm", "/Lang"),
    *("/StructTreeRoot", "/MarkInfo", "/OutputIntents", "/OCProperties", "/Collection", "/AF"),
}
_ANYWHERE = {"/Metadata", "/PieceInfo", "/LastModified", "/OPI", "/CreatorInfo"}
_FORM = {"/Fields", "/NeedAppearances", "/CO", "/DR", "/DA", "/Q"}
# pdfTeX records the path and properties of each included PDF. The others are private data.
_PRIVATE_PREFIXES = ("/PTEX.", "/AAPL:", "/ITXT", "/ADBE_FillSign")
_FILE_NAME_KEYS = ("/F", "/UF", "/DOS", "/Mac", "/Unix", "/URI")


def scrub_dictionaries(pdf: Pdf, nesting: Nesting) -> None:
    keep_only(pdf.trailer, {"/Root", "/Size"})
    for key in sorted(set(pdf.Root.keys()) - _CATALOG):
        _drop_private(pdf.Root, key, nesting)
    drop(pdf.Root.get("/ViewerPreferences"), "/DisplayDocTitle")
    if drop(pdf.Root.get("/Names"), "/IDS", "/URLS"):
        nesting.removed("Addresses of captured web pages")
    # A static XFA form repeats the ordinary one, with its designer's metadata.
    if "/XFA" in keep_only(pdf.Root.get("/AcroForm"), _FORM):
        nesting.removed("Form designer's copy (XFA)")
    for thread in as_list(pdf.Root.get("/Threads")):
        if drop(thread, "/I"):
            nesting.removed("Properties of articles")
    authors = Authors(nesting)
    for page in pdf.pages:
        if drop(page.obj, "/Thumb"):
            nesting.removed("Thumbnail")
        for annotation in as_list(page.obj.get("/Annots")):
            if isinstance(annotation, Dictionary):
                _scrub_annotation(annotation, authors, nesting)
    for dictionary in dictionaries(pdf):
        _scrub_dictionary(dictionary, nesting)


def _scrub_annotation(annotation: Object, authors: Authors, nesting: Nesting) -> None:
    if drop(annotation, "/M", "/CreationDate", "/NM"):
        nesting.removed("Dates and ids of annotations")
    # On a form's widget, /T is the name of the field.
    if "/T" in annotation and annotation.get("/Subtype") != Name.Widget:
        annotation.T = String(authors.name(str(annotation.T)))


def _scrub_dictionary(dictionary: Object, nesting: Nesting) -> None:
    keys = set(dictionary.keys())
    for key in sorted(keys):
        if key.startswith(_PRIVATE_PREFIXES) or (key in _ANYWHERE and _is_meta(dictionary[key])):
            _drop_private(dictionary, key, nesting)
        elif key in INFO_NAMES and isinstance(dictionary[key], String):
            # Some programs copy these from the Info dictionary to others.
            nesting.removed(INFO_NAMES[key], str(dictionary[key]))
            del dictionary[key]
    if "/V" in keys and isinstance(dictionary.V, Dictionary) and "/ByteRange" in dictionary.V:
        nesting.removed("Digital signature", str(dictionary.V.get("/Name", "")))
        drop(dictionary, "/V", "/Lock")
    if "/Usage" in keys and drop(dictionary.Usage, "/User"):
        nesting.removed("Users of a layer")
    if "/Alt" in keys and isinstance(dictionary.Alt, String):
        description = scrub_alt_text(str(dictionary.Alt), nesting)
        if description != str(dictionary.Alt):
            dictionary.Alt = String(description)
    if "/Contents" in keys and dictionary.get("/Subtype") == "/Link":
        label = str(dictionary.Contents) if isinstance(dictionary.Contents, String) else ""
        if (scrubbed := scrub_link_label(label, nesting)) != label:
            dictionary.Contents = String(scrubbed)
    for key in sorted(keys.intersection(_FILE_NAME_KEYS)):
        if isinstance(dictionary[key], String) and is_local_path(path := str(dictionary[key])):
            dictionary[key] = String(nesting.replaced("Folder in a link", path, last_segment(path)))


def _drop_private(dictionary: Object, key: str, nesting: Nesting) -> None:
    value = dictionary.get(key)
    if key == "/Metadata":
        note_xmp(_start_of(value), nesting)
    elif key in {"/Perms", "/DSS"}:
        nesting.removed("Certificates and usage rights")
    elif key not in {"/Version", "/Extensions"}:
        text = f": {value}" if isinstance(value, String) else ""
        nesting.removed("A program's private data", key[1:] + text)
    del dictionary[key]


def _start_of(stream: Object | None) -> bytes:
    if not isinstance(stream, Stream):
        return b""
    if "/Filter" not in stream:
        return stream.read_raw_bytes()
    try:
        return zlib.decompressobj().decompress(stream.read_raw_bytes(), 1 << 20)
    except zlib.error:
        return b""


def _is_meta(value: Object) -> bool:
    """The author chooses the keys of some dictionaries: a destination may be called Metadata."""
    return not (
        isinstance(value, Array | Name)
        or (isinstance(value, Dictionary) and isinstance(value.get("/D"), Array))
    )
