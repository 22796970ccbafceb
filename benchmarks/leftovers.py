"""Looks for each channel of provenance with exiftool, unzip and poppler: none of our own code."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Finding = tuple[str, str]
"""A channel, and the evidence."""

_NOT_NEUTRAL = r"(?!Author \d+[\"<;)]|[\"<])"
_PART_NAMES = {
    "Custom properties, labels": r"docProps/custom|docMetadata/",
    "Thumbnail": r"docProps/thumbnail|Thumbnails/.",
    "Custom XML": r"customXml/.",
    "Printer settings": r"printerSettings",
    "Signatures": r"_xmlsignatures/|vbaProjectSignature|documentsignatures",
    "Word: list of people": r"word/people\.xml",
    "Excel: calculation chain": r"xl/calcChain",
    "PowerPoint: change history": r"changesInfo|revisionInfo",
    "Zip: a system's own files": r"__MACOSX|\.DS_Store|Thumbs\.db|(^|/)\.git/",
}
_MARKUP = {
    "Session, paragraph and document ids": r'[:\s](rsid\w*|paragraph-rsid)="|:rsids>|:docId '
    r'|:paraId="(?!0000)',
    "Authors of comments and changes": rf'\bw:author="{_NOT_NEUTRAL}|<author>(?!tc=){_NOT_NEUTRAL}'
    rf'|<dc:creator>{_NOT_NEUTRAL}|:(cmAuthor|author) [^>]*\bname="{_NOT_NEUTRAL}'
    rf'|<person [^>]*displayName="{_NOT_NEUTRAL}',
    "Dates of comments and changes": r'(\s(w:date|dT|dt)="|<dc:date>)(?!2000-01-01)\d{4}-',
    "Word: attached template": r"attachedTemplate",
    "Word: author and file name fields": r'(instrText[^>]*>|instr=")\s*'
    r"(AUTHOR|LASTSAVEDBY|FILENAME)",
    "Excel: saved path": r":absPath ",
    "Excel: version and revision ids": r"<fileVersion |:revisionPtr | calcId=",
    "Excel: pivot table's user": r" refreshedBy=",
    "Excel: inline strings": r't="inlineStr"',
    "Excel: formulas without values": r'<c (?![^>]*t="str")[^>]*><f\b[^>]*(/>|>[^<]*</f>)'
    r"(<v ?/>|<v></v>)?</c>",
    "Paths of linked files": r'(Target|href)="(file:|[A-Za-z]:\\|\\\\|/(Users|home|mnt|tmp)/)',
    "File names in picture names and alt text": r":(cNvPr|docPr) [^>]*\b(name|descr|title)="
    r'"[^"]*(\.(png|jpe?g|gif|emf|svg)\b|[A-Z]:\\)',
    "OpenDocument: properties and printer": r"<meta:(generator|initial-creator)>|PrinterName",
}
# Any text but the constants. exiftool reads these parts only with an optional Perl module.
_PROPERTIES = {
    "Office properties": r">(?!(Microsoft (Office Word|Office PowerPoint|Excel)|16\.0[03]00)<)"
    r"\s*[^<\s]"
}
_RAW = {
    b"%PDF-": {
        "PDF: Info": r"/Info \d+ 0 R",
        "PDF: header comments": r"\A%PDF-[^\r\n]*\s+(%[^\r\n]*\s+)*?%[^\r\n]*[A-Za-z]{4}",
        "PDF: earlier revisions": r"(?s)startxref\s+[1-9]\d*\s+%%EOF.*startxref",
        "Authors of comments and changes": r"/Subtype ?/(Text|FreeText|Highlight|Ink|Stamp)\b"
        rf"[^>]*?/T ?\({_NOT_NEUTRAL}",
    },
    b"{\\rtf": {
        "RTF: properties": r"\\(info|generator|userprops|template|datastore)\b",
        "Session, paragraph and document ids": r"rsid\d",
        "Authors of comments and changes": r"\\atnauthor (?!Author \d)",
    },
    b"ISO-10303": {"STEP: header": r"FILE_NAME\s*\([^;]*'\d{4}-(?<!2000-)(?<!1980-)(?<!1970-)"},
}
_GROUPS = r"XMP.*|IPTC|Photoshop|JUMBF|CBOR|ID3.*|GPS|ExifIFD|IFD1|ItemList|UserData|Keys"
_TAGS = (
    r".*(Author|Creator|Producer|Software|Artist|Comment|Company|Manager|Encoder|Generator)"
    r"|LastModifiedBy|Title|Subject|Keywords|Description|Copyright|Make|Model|Template"
    r"|Application|(Create|Modify|Creation-?)[Dd]ate"
)
_CONSTANTS = {
    *("", "Microsoft Office Word", "Microsoft Office PowerPoint", "Microsoft Excel"),
    *("0000:00:00 00:00:00", "Colour profile"),
}
# A profile's tags are checked through its description. JSON's keys are its content.
_IGNORED_GROUPS = {"System", "ExifTool", "ZIP", "ICC-header", "JSON"}
_NO_METADATA = {".xml", ".rels", ".vml", ".txt", ".csv", ".md", ".json", ".odttf", ".fntdata"}


def look_inside(path: Path, scratch: Path) -> tuple[list[Finding], list[Path]]:
    """What unzip and poppler show, and the files unpacked on the way that exiftool should read."""
    with path.open("rb") as file:
        head = file.read(16)
    findings: list[Finding] = []
    files = [path]
    for start, patterns in _RAW.items():
        if head.startswith(start):
            findings += _search(patterns, path.read_bytes().decode("latin-1"))
    is_zip = head.startswith(b"PK\3\4")
    if not (is_zip or (head.startswith(b"%PDF-") and b"/EF" in path.read_bytes())):
        return findings, files
    scratch.mkdir(parents=True)
    if is_zip:
        findings += _zip_directory(path)
        _run("unzip", "-qq", "-o", "-P", "", path, "-d", scratch)
    else:
        _run("pdfdetach", "-saveall", "-o", scratch, path)
    for member in sorted(found for found in scratch.rglob("*") if found.is_file()):
        name = member.relative_to(scratch).as_posix()
        findings += _search(_PART_NAMES, name)
        if name in {"docProps/core.xml", "docProps/app.xml"}:
            findings += _search(_PROPERTIES, member.read_text(errors="replace"))
        elif member.suffix in {".xml", ".rels", ".vml"}:
            findings += _search(_MARKUP, member.read_text(errors="replace"))
        elif member.suffix not in _NO_METADATA and member.name != ".rels":
            inner, inner_files = look_inside(member, member.with_name(f"{member.name}.unpacked"))
            findings, files = findings + inner, files + inner_files
    return findings, files


def read_tags(files: list[Path]) -> dict[Path, list[Finding]]:
    """One run of exiftool for many files, since it is slow to start."""
    found = defaultdict(list)
    names = "\n".join(map(str, files))
    report = _run("exiftool", "-json", "-G1", "-a", "-ee", "-q", "-m", "-@", "-", input=names)
    for tags in json.loads(report or "[]"):
        path = Path(tags.pop("SourceFile"))
        for key, value in tags.items():
            group, _, tag = key.partition(":")
            telling = re.fullmatch(_GROUPS, group) or re.fullmatch(_TAGS, tag)
            if telling and group not in _IGNORED_GROUPS and str(value).strip() not in _CONSTANTS:
                found[path].append((_tag_channel(tags), f"{key}: {str(value)[:80]}"))
    return found


def _tag_channel(tags: dict[str, object]) -> str:
    media_type = str(tags.get("File:MIMEType", ""))
    if media_type == "application/pdf":
        return "PDF: properties, XMP and pictures' tags"
    if media_type.startswith("image/"):
        return "Pictures: EXIF, XMP, IPTC, text, C2PA"
    return "Audio and video: tags" if media_type[:5] in {"audio", "video"} else "Other tags"


def _zip_directory(path: Path) -> Iterator[Finding]:
    listing = _run("unzip", "-Z", "-v", path)
    yield from _search(
        {
            "Zip: times": r"\(DOS date/time\): +(?! |1980 Jan 1 00:00:00).*",
            "Zip: comments": r"zipfile comment is|length of file comment: +[1-9]",
            "Zip: extra fields": r"subfield with ID 0x(?!0001).*",
        },
        listing,
    )


def _search(patterns: dict[str, str], text: str) -> Iterator[Finding]:
    for channel, pattern in patterns.items():
        if found := re.search(pattern, text):
            yield channel, " ".join(text[found.start() : found.end() + 60].split())[:120]


def _run(*command: str | Path, input: str = "") -> str:
    done = subprocess.run(command, input=input.encode(), capture_output=True, check=False)
    return done.stdout.decode(errors="replace")
