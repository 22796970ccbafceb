"""Documents, slides and PDFs, as pictures of their pages."""

import json
import math
from collections.abc import Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pypdfium2

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.office import convert
from blindgrade.documents.previews.bitmaps import MEDIA_TYPE, PDFIUM_LOCK, largest_scale, save_page
from blindgrade.documents.previews.not_shown import check_package, check_page
from blindgrade.documents.previews.page_text import Line, read_lines
from blindgrade.documents.previews.pdf_comments import take_comments
from blindgrade.documents.previews.result import Part, Preview
from blindgrade.documents.previews.slide_notes import read_slides

MOST_PAGES = 2000
# Sharp in half of a dense screen, and never coarser than 150 dots per inch.
LEAST_WIDTH = 1600
LEAST_SCALE = 150 / 72


def preview_pdf(path: Path, folder: Path) -> Preview:
    return _draw(path, folder, unit="page")


def preview_document(path: Path, folder: Path) -> Preview:
    not_shown = check_package(path)
    with _as_pdf(path, "writer_pdf_Export", ExportNotes=True, IsSkipEmptyPages=True) as pdf:
        return _draw(pdf, folder, unit="page", not_shown=not_shown)


def preview_drawing(path: Path, folder: Path) -> Preview:
    with _as_pdf(path, "draw_pdf_Export", ExportNotes=True) as pdf:
        return _draw(pdf, folder, unit="page")


def preview_slides(path: Path, folder: Path) -> Preview:
    slides = _slides_of(path)
    _check_count(len(slides), "slide")
    with _as_pdf(path, "impress_pdf_Export", ExportNotes=False, ExportHiddenSlides=True) as pdf:
        preview = _draw(pdf, folder, unit="slide", not_shown=check_package(path))
    pages = preview.layout["pages"]
    if len(pages) != len(slides):
        raise DocumentError(f"The deck has {len(slides)} slides, but {len(pages)} were drawn.")
    for page, slide in zip(pages, slides, strict=True):
        page.update(slide)
    return preview


def _slides_of(path: Path) -> list[dict[str, Any]]:
    if path.suffix != ".odp":
        return read_slides(path)
    with TemporaryDirectory() as scratch:
        modern = Path(scratch, "file.pptx")
        convert(path, modern, filter="Impress MS PowerPoint 2007 XML")
        return read_slides(modern)


@contextmanager
def _as_pdf(path: Path, filter: str, **switches: bool) -> Iterator[Path]:
    # Pictures go through untouched, since the page is compressed once more afterwards.
    switches |= {"UseLosslessCompression": True, "ReduceImageResolution": False}
    switches |= {"ExportFormFields": False, "ExportBookmarks": False, "UseTaggedPDF": False}
    options = {
        name: {"type": "boolean", "value": str(value).lower()} for name, value in switches.items()
    }
    with TemporaryDirectory() as scratch:
        target = Path(scratch, "file.pdf")
        convert(path, target, filter=filter, options=json.dumps(options))
        yield target


def _draw(path: Path, folder: Path, *, unit: str, not_shown: Set[str] = frozenset()) -> Preview:
    pages, parts, texts = [], [], []
    with PDFIUM_LOCK, closing(_open(path)) as document:
        document.init_forms()
        _check_count(len(document), unit)
        for index in range(len(document)):
            target = folder / f"{unit}-{index + 1}.webp"
            try:
                with closing(document[index]) as page:
                    facts, lines = _draw_page(page, target)
                    not_shown = not_shown | check_page(page)
            except pypdfium2.PdfiumError as error:
                raise DocumentError(f"{unit.title()} {index + 1} is damaged.") from error
            pages.append({"part": index, **facts})
            parts.append(Part(target, MEDIA_TYPE))
            texts.append(lines)
    words = Part(folder / "text.json", "application/json")
    words.path.write_text(json.dumps(texts, ensure_ascii=False, separators=(",", ":")), "utf-8")
    layout: dict[str, Any] = {"unit": unit, "pages": pages, "text": len(parts)}
    if not_shown:
        layout["not_shown"] = sorted(not_shown)
    return Preview("pages", layout, (*parts, words))


def _open(path: Path) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        raise DocumentError("The PDF is damaged, has no pages, or needs a password.") from error


def _check_count(count: int, unit: str) -> None:
    if not count:
        raise DocumentError(f"The file has no {unit}s.")
    if count > MOST_PAGES:
        raise DocumentError(
            f"The file has {count:,} {unit}s, and a preview holds at most {MOST_PAGES:,}."
        )


def _draw_page(page: pypdfium2.PdfPage, target: Path) -> tuple[dict[str, Any], list[Line]]:
    width, height = page.get_size()
    scale = min(max(LEAST_WIDTH / width, LEAST_SCALE), largest_scale(width, height))
    comments = take_comments(page)
    # PDFium rounds sizes up, and a rounding error must not add a column.
    with closing(page.render(scale=math.nextafter(scale, 0), rev_byteorder=True)) as bitmap:
        save_page(bitmap.to_pil(), target)
        size = {"width": bitmap.width, "height": bitmap.height}
    return {**size, "comments": comments} if comments else size, read_lines(page, **size)
