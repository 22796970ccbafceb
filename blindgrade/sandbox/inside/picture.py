"""Print one page of a file as JSON: `png` in base 64 and `pages`, or else `error`."""

import base64
import hashlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps, UnidentifiedImageError

ZIPPED = {".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xltx", ".pptx", ".pptm", ".potx", ".ppsx"}
ZIPPED |= {".odt", ".ods", ".odp", ".odg"}
OFFICE = ZIPPED | {".doc", ".xls", ".ppt", ".rtf", ".csv", ".html", ".htm", ".svg", ".emf", ".wmf"}
CONVERTED = Path("/tmp/.pages")


class CannotShow(Exception):
    pass


def draw(path: Path, page: int, side: int) -> tuple[Image.Image, int]:
    if not path.is_file():
        raise CannotShow("it is not a file" if path.exists() else "there is no such file")
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise CannotShow("it is empty")
    if start.startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        return _pdf_page(path, page, side)
    if path.suffix.lower() in OFFICE:
        return _pdf_page(_as_pdf(path), page, side)
    return _frame(path, page, side)


def _frame(path: Path, page: int, side: int) -> tuple[Image.Image, int]:
    try:
        opened = Image.open(path)
    except UnidentifiedImageError:
        raise CannotShow(
            "it is not an image, a PDF or an office document. "
            "Read text with a command, and take a video's frames with ffmpeg"
        ) from None
    pages = getattr(opened, "n_frames", 1)
    _require_page(page, pages)
    opened.seek(page - 1)
    opened.draft(None, (side, side))
    image = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda level: level / 257)
    image = image.convert("RGBA")
    image.thumbnail((side, side))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image), pages


def _pdf_page(path: Path, page: int, side: int) -> tuple[Image.Image, int]:
    document = pypdfium2.PdfDocument(path.read_bytes())
    document.init_forms()
    _require_page(page, len(document))
    sheet = document[page - 1]
    # The renderer rounds up.
    return sheet.render(scale=(side - 0.5) / max(sheet.get_size())).to_pil(), len(document)


def _require_page(page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise CannotShow(f"it has {pages} page{'s' * (pages != 1)}, so there is no page {page}")


def _as_pdf(path: Path) -> Path:
    """The last conversion is kept, since a model looks at one page after another."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        kept = CONVERTED / f"{hashlib.file_digest(file, 'sha256').hexdigest()}{suffix}.pdf"
    # A web page or a drawing may show other files, which may have changed.
    if kept.exists() and suffix not in (".html", ".htm", ".svg"):
        return kept
    if not shutil.which("soffice"):
        raise CannotShow("LibreOffice is not installed")
    # LibreOffice would show it as plain text, and the model would take it for sound.
    if suffix in ZIPPED and not zipfile.is_zipfile(path):
        raise CannotShow(f"it is damaged, locked with a password, or not really a {suffix} file")
    shutil.rmtree(CONVERTED, ignore_errors=True)
    CONVERTED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CONVERTED) as folder:
        copy = shutil.copyfile(path, Path(folder, path.name))
        subprocess.run(["soffice", "--convert-to", "pdf", copy], cwd=folder, capture_output=True)
        if not copy.with_suffix(".pdf").exists():
            raise CannotShow("LibreOffice cannot open it, so it may be damaged")
        return copy.with_suffix(".pdf").rename(kept)


def _png(image: Image.Image, most_bytes: int) -> bytes:
    while True:
        image.convert("RGB").save(packed := io.BytesIO(), "PNG", icc_profile=None)
        if packed.tell() <= most_bytes:
            return packed.getvalue()
        image.thumbnail((max(image.size) * 3 // 4,) * 2)


def main(path: str, page: int, side: int, most_bytes: int) -> dict[str, str | int]:
    try:
        image, pages = draw(Path(path), page, side)
        return {"png": base64.b64encode(_png(image, most_bytes)).decode(), "pages": pages}
    except MemoryError:
        return {"error": "drawing it needs too much memory"}
    except Exception as error:  # Each decoder has errors of its own, and the model can use any.
        return {"error": str(error).rstrip(".")}


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1], *map(int, sys.argv[2:]))))
