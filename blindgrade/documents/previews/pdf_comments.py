"""Comments on a PDF's page. A Word document's comments arrive here too."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

# These draw their own text, or hold a description and not a remark.
NOT_COMMENTS = {
    pdfium.FPDF_ANNOT_FREETEXT,
    pdfium.FPDF_ANNOT_LINK,
    pdfium.FPDF_ANNOT_POPUP,
    pdfium.FPDF_ANNOT_WIDGET,
}
TEXT_FIELDS = {pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX}
GRID = 1000


def anonymous_author(name: str) -> str:
    """The scrubber's "Author 2", without the date that may follow it. Any other name is dropped."""
    match = re.match(r"Author \d+\b", name)
    return match[0] if match else ""


def take_comments(page: pypdfium2.PdfPage) -> list[dict[str, Any]]:
    """List a page's comments from the top, and hide their icons, since the viewer draws its own."""
    comments = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
            hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
            text = "\n".join(_string(annotation, b"Contents").splitlines()).strip()
            if text and not hidden and subtype not in NOT_COMMENTS:
                author = anonymous_author(_string(annotation, b"T"))
                comments.append({"author": author, "text": text, **_place(page, annotation)})
            if subtype == pdfium.FPDF_ANNOT_TEXT:
                pdfium.FPDFAnnot_SetFlags(annotation, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return sorted(comments, key=lambda comment: (comment["y"], comment["x"]))


def typed_words(page: pypdfium2.PdfPage) -> Iterator[tuple[str, pdfium.FS_RECTF]]:
    """The text of each text box and filled text field, and its frame."""
    form = page.formenv
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation, box, words = pdfium.FPDFPage_GetAnnot(page, index), pdfium.FS_RECTF(), ""
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_FREETEXT:
            words = _string(annotation, b"Contents")
        elif form and pdfium.FPDFAnnot_GetFormFieldType(form, annotation) in TEXT_FIELDS:
            words = _read(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
        hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        pdfium.FPDFAnnot_GetRect(annotation, box)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if words.strip() and not hidden:
            yield words, box


def _string(annotation: Any, key: bytes) -> str:
    return _read(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _read(getter: Any, *of: Any) -> str:
    size = getter(*of, None, 0)
    buffer = ctypes.create_string_buffer(size)
    wide = ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR))
    getter(*of, wide, size)
    return buffer.raw.decode("utf-16-le", errors="replace").replace("\0", "")


def _place(page: pypdfium2.PdfPage, annotation: Any) -> dict[str, float]:
    """The comment's top left corner, in fractions of the page as it is shown."""
    box = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, box)
    x, y = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDF_PageToDevice(page, 0, 0, GRID, GRID, 0, box.left, box.top, x, y)
    return {"x": min(max(x.value / GRID, 0), 1), "y": min(max(y.value / GRID, 0), 1)}
