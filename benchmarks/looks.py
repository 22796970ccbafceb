"""Whether a scrubbed copy looks like its original, pixel by pixel on every page."""

import difflib
import re
import zipfile
from contextlib import closing
from pathlib import Path

import pypdfium2

from blindgrade.documents import DocumentError, ScrubbedFile, identify
from blindgrade.documents.formats import Family, Format
from blindgrade.documents.office import convert
from blindgrade.documents.scrubbing import scrub

DOTS_PER_INCH = 96
IDENTICAL, UNEXPLAINED = "Identical", "Unexplained"
_FILTERS = {
    **dict.fromkeys([Family.DOCUMENT, Family.RICH_TEXT, ".doc", ".odt"], "writer_pdf_Export"),
    **dict.fromkeys([Family.SLIDES, ".ppt", ".odp"], "impress_pdf_Export"),
    **dict.fromkeys([Family.WORKBOOK, ".xls", ".ods"], "calc_pdf_Export"),
    ".odg": "draw_pdf_Export",
}
_OFFICE = {Family.DOCUMENT, Family.SLIDES, Family.WORKBOOK}
_PROPERTY_PARTS = ("[Content_Types].xml", "_rels/.rels", "docProps/app.xml", "docProps/core.xml")
_STAND_IN = re.compile(r"Author|Document|Workbook|Normal|Address|Application|^A\d*$")


def has_pages(format: Format) -> bool:
    return format.family is Family.PDF or format.family in _FILTERS or format.extension in _FILTERS


def compare(original: Path, copy: ScrubbedFile, folder: Path) -> tuple[str, str]:
    """A verdict, and where the first difference lies."""
    format = identify(original)
    try:
        before = _as_pdf(original, format, folder / "before")
    except DocumentError:
        before = None
    try:
        after = _as_pdf(copy.path, copy.format, folder / "after")
    except DocumentError as error:
        return (UNEXPLAINED if before else "Neither opens in LibreOffice"), str(error)
    if not before:
        return "Only the copy opens in LibreOffice", ""
    if not (difference := _difference(before, after)):
        return IDENTICAL, ""
    if format.family is Family.LEGACY_OFFICE:
        return "Converted from a legacy format", difference
    if _differ_in_names(before, after):
        return "A field prints a name", difference
    if format.family in _OFFICE:
        renamed = _with_properties_of(copy.path, original, folder / f"renamed{format.extension}")
        before = _as_pdf(renamed, format, folder / "renamed")
        if not _difference(before, after):
            return "LibreOffice lays it out by the application that it names", difference
        if _differ_in_names(before, after):
            return "A field prints a name", difference
        original = renamed
    if any(entry.what == "Formulas without values" for entry in copy.record.removed):
        without_values = folder / f"uncomputed{format.extension}"
        scrub(original, without_values, format)
        if not _difference(before, _as_pdf(without_values, format, folder / "uncomputed")):
            return "Newly computed values", difference
    if _difference(before, _as_pdf(original, format, folder / "again")):
        return "The original differs from itself (random numbers, the time)", difference
    return UNEXPLAINED, difference


def _with_properties_of(copy: Path, original: Path, target: Path) -> Path:
    """The original, with no change but the copy's constant properties."""
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(copy) as new:
        parts = {name: old.read(name) for name in old.namelist()}
        parts |= {name: new.read(name) for name in _PROPERTY_PARTS}
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return target


def _as_pdf(path: Path, format: Format, folder: Path) -> Path:
    if format.family is Family.PDF:
        return path
    filter = _FILTERS.get(format.family) or _FILTERS[format.extension]
    return convert(path, folder / "pages.pdf", filter=filter)[0]


def _difference(first: Path, second: Path) -> str:
    if _without_properties(first) == _without_properties(second):
        return ""
    with closing(_open(first)) as one, closing(_open(second)) as other:
        if len(one) != len(other):
            return f"{len(one)} pages became {len(other)}"
        for index in range(len(one)):
            if _pixels(one, index) != _pixels(other, index):
                return f"page {index + 1} of {len(one)}"
    return ""


def _without_properties(pdf: Path) -> bytes:
    """LibreOffice writes them last. If all before is the same, no page need be drawn."""
    data = pdf.read_bytes()
    body, _, last_object = data.rpartition(b" 0 obj")
    return body if b"/Producer<FEFF004C0069006200720065" in last_object else data


def _open(path: Path) -> pypdfium2.PdfDocument:
    pdf = pypdfium2.PdfDocument(path)
    pdf.init_forms()
    return pdf


def _pixels(pdf: pypdfium2.PdfDocument, index: int) -> bytes:
    with closing(pdf[index]) as page:
        return bytes(page.render(scale=DOTS_PER_INCH / 72).buffer)


def _differ_in_names(first: Path, second: Path) -> bool:
    """The words differ, and only where a stand-in now appears."""
    before, after = _words(first), _words(second)
    edits = difflib.SequenceMatcher(None, before, after).get_opcodes()
    # A name may have ended in the stand-in's own word, which then counts as unchanged.
    spans = [(start, max(end, start + 1)) for kind, *_, start, end in edits if kind != "equal"]
    new = [" ".join(after[start:end]) for start, end in spans]
    return bool(new) and all(map(_STAND_IN.search, new))


def _words(path: Path) -> list[str]:
    with closing(_open(path)) as pdf:
        return [word for page in pdf for word in page.get_textpage().get_text_bounded().split()]
