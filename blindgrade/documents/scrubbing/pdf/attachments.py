"""Attached files stay attached: scrubbed, and under numbered names."""

from pikepdf import Array, Dictionary, Name, NameTree, Object, Pdf, Stream, String

from blindgrade.documents.formats import identify_bytes
from blindgrade.documents.known_formats import Family, family_of
from blindgrade.documents.scrubbing.names import last_segment
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.pdf.objects import as_list, dictionaries, drop, keep_only


def scrub_attachments(pdf: Pdf, nesting: Nesting) -> None:
    listed = _unlist(pdf, nesting)
    elsewhere = []
    for dictionary in dictionaries(pdf):
        if isinstance(dictionary.get("/AF"), Array | Dictionary):
            kept = [file for file in as_list(dictionary.AF) if _is_work(file, nesting)]
            dictionary.AF = Array(kept)
            if not kept:
                del dictionary.AF
        if isinstance(dictionary.get("/FS"), Dictionary):
            name = last_segment(_name(dictionary.FS))
            if name in str(dictionary.get("/Contents", "")):
                del dictionary.Contents  # the annotation repeats its file's name
        if isinstance(dictionary.get("/EF"), Dictionary):
            elsewhere.append(dictionary)
    files = {file.objgen if file.is_indirect else id(file): file for file in [*listed, *elsewhere]}
    for number, file in enumerate(files.values(), start=1):
        _scrub_attachment(pdf, file, f"attachment-{number:03}", nesting)
    if listed:
        tree = NameTree.new(pdf)
        for file in listed:
            tree[str(file.F)] = file
        pdf.Root.Names.EmbeddedFiles = tree.obj


def _unlist(pdf: Pdf, nesting: Nesting) -> list[Object]:
    """Take down the list of attachments, whose keys are their names."""
    names = pdf.Root.get("/Names")
    if not isinstance(names, Dictionary) or "/EmbeddedFiles" not in names:
        return []
    tree = NameTree(pdf.make_indirect(names.EmbeddedFiles))
    files = [file for file in tree.values() if _is_work(file, nesting)]
    del names.EmbeddedFiles
    drop(pdf.Root.get("/Collection"), "/D")
    return [file for file in files if isinstance(file.get("/EF"), Dictionary)]


def _is_work(file: Object, nesting: Nesting) -> bool:
    """Content Credentials are an attachment that exists to say which tool made the file."""
    if not isinstance(file, Dictionary):
        return False
    if file.get("/AFRelationship") == Name.C2PA_Manifest:
        nesting.removed("Content Credentials (C2PA)")
        return False
    return True


def _name(file: Object) -> str:
    return str(file.get("/UF", file.get("/F", "")))


def _scrub_attachment(pdf: Pdf, file: Object, stem: str, nesting: Nesting) -> None:
    hint = _name(file)
    streams = [stream for _, stream in sorted(file.EF.items(), key=lambda item: item[0])]
    data = next((stream.read_bytes() for stream in streams if isinstance(stream, Stream)), b"")
    name = last_segment(hint)
    data = nesting.scrub(data, hint, name=name)
    extension = identify_bytes(data, extension=hint).extension if data else ".txt"
    if family_of(extension) in {Family.OTHER, Family.LEGACY_OFFICE}:
        with nesting.inside(name):
            nesting.unscrubbed()
    nesting.replaced("Name of an attachment", hint, stem + extension)
    nesting.replaced("Description of an attachment", str(file.get("/Desc", "")), "")
    keep_only(file, {"/AFRelationship"})
    file.Type = Name.Filespec
    file.F = file.UF = String(stem + extension)
    size = Dictionary(Size=len(data))
    file.EF = Dictionary(F=pdf.make_stream(data, Type=Name.EmbeddedFile, Params=size))
