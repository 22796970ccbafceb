"""What a document holds that its pages cannot show. Graders are told, or they would not know."""

import re
import zipfile
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium

from blindgrade.documents.office.installation import require_equations

_IN_PACKAGES = {
    "recordings": re.compile(rb'/relationships/(video|audio)"'),
    "inserted": re.compile(rb'/relationships/aFChunk"'),
}
_RECORDINGS = {
    pdfium.FPDF_ANNOT_SOUND,
    pdfium.FPDF_ANNOT_MOVIE,
    pdfium.FPDF_ANNOT_SCREEN,
    pdfium.FPDF_ANNOT_RICHMEDIA,
}
_EQUATION = re.compile(rb":oMath[ >]|opendocument\.formula")
_WITH_EQUATIONS = re.compile(r"word/(document|footnotes)\w*\.xml|META-INF/manifest\.xml")


def check_package(path: Path) -> set[str]:
    """Raises LibreOfficeMissing if the file's equations would be left out without a word."""
    if not zipfile.is_zipfile(path):
        return set()
    found = set()
    with zipfile.ZipFile(path) as package:
        for name in package.namelist():
            if name.endswith(".rels"):
                links = package.read(name)
                found |= {what for what, pattern in _IN_PACKAGES.items() if pattern.search(links)}
            elif _WITH_EQUATIONS.fullmatch(name) and _EQUATION.search(package.read(name)):
                require_equations()
    return found


def check_page(page: pypdfium2.PdfPage) -> set[str]:
    found = {"attachments"} if page.pdf.count_attachments() else set()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
        pdfium.FPDFPage_CloseAnnot(annotation)
        if subtype == pdfium.FPDF_ANNOT_FILEATTACHMENT:
            found.add("attachments")
        elif subtype in _RECORDINGS:
            found.add("recordings")
    return found
