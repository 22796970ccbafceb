"""What a file is, judged by its content. Its name is only a hint."""

import io
import mmap
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO

import pikepdf

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.known_formats import (
    BY_EXTENSION,
    OTHER_TEXT,
    Family,
    Format,
    canonical_extension,
)
from blindgrade.documents.text_encoding import decode_text, is_text

__all__ = ["Family", "Format", "identify", "identify_bytes"]

_Content = bytes | mmap.mmap

_HEAD_BYTES = 65536
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PLAIN_FAMILIES = {Family.TEXT, Family.MARKDOWN, Family.TABLE}
_OFFICE_FAMILIES = {Family.DOCUMENT, Family.SLIDES, Family.WORKBOOK}
_TOLD_BY_CONTENT = {*_PLAIN_FAMILIES, *_OFFICE_FAMILIES, Family.PDF, Family.IMAGE}
_PASSWORD = "The file is protected by a password. Save a copy without one."
_TRUNCATED = "The file is cut short: its end is missing. Copy or download it again."

_BINARY_SIGNATURES = {
    rb"\x89PNG\r\n\x1a\n": ".png",
    rb"\xff\xd8\xff": ".jpg",
    rb"GIF8[79]a": ".gif",
    rb"RIFF....WEBP": ".webp",
    rb"II[*+]\x00|MM\x00[*+]": ".tiff",
    rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00\x00\x00": ".bmp",
    rb"8BPS\x00": ".psd",
    rb"RIFF....WAVE": ".wav",
    rb"RIFF....AVI ": ".avi",
    rb"FORM....AIF[FC]": ".aiff",
    rb"ID3[\x02-\x04]|\xff[\xfb\xfa\xf3\xf2]": ".mp3",
    rb"fLaC": ".flac",
    rb"OggS\x00": ".ogg",
    rb"MThd\x00": ".mid",
    rb"....ftypM4A ": ".m4a",
    rb"....ftypqt  ": ".mov",
    rb"....ftypavi[fs]": ".avif",
    rb"....ftyp(hei[cx]|mif1)": ".heic",
    rb"....ftyp": ".mp4",
    rb"\x1a\x45\xdf\xa3.{0,60}webm": ".webm",
    rb"\x1a\x45\xdf\xa3": ".mkv",
    rb"\x1f\x8b\x08": ".gz",
    rb"7z\xbc\xaf\x27\x1c": ".7z",
    rb"Rar!\x1a\x07": ".rar",
    rb".{257}ustar": ".tar",
    rb"PAR1": ".parquet",
    rb"SQLite format 3\x00": ".sqlite",
}
_TEXT_SIGNATURES = {r"\{\\rtf": ".rtf", r"ISO-10303-21;": ".step", r"%!PS": ".ps"}
# These count only when the name makes no claim to be plain text, which is shown as it is.
_PROLOG = r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!doctype svg.*?>\s*)*+"
_MARKUP_SIGNATURES = {
    _PROLOG + r"<svg\b": ".svg",
    _PROLOG + r"<(!doctype html|html)\b": ".html",
    _PROLOG + r"<mxfile\b": ".drawio",
    _PROLOG + r"<(w:wordDocument|pkg:package)\b": ".doc",
    r"<\?xml.{0,200}urn:schemas-microsoft-com:office:spreadsheet": ".xls",
    r'\{\s*"cells"\s*:\s*\[.*"cell_type"': ".ipynb",
}
_OLE_STREAMS = {
    "__properties_version1.0": ".msg",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "Workbook": ".xls",
}


def identify(path: Path, *, extension: str | None = None) -> Format:
    """Tell a file's format. `extension` is the hint, and defaults to the path's own.

    The result's extension is always one of a fixed list, since any other could carry a name.
    Raises DocumentError for an empty, locked or truncated file, or a Git LFS pointer.
    """
    hint = path.suffix if extension is None else extension
    try:
        with path.open("rb") as file:
            if not file.read(1):
                return identify_bytes(b"")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                return BY_EXTENSION[_extension(content, file, canonical_extension(hint))]
    except OSError as error:
        raise DocumentError(f"The file cannot be read: {error.strerror}.") from error


def identify_bytes(data: bytes, *, extension: str = "") -> Format:
    """`identify` for a file that is held in memory."""
    return BY_EXTENSION[_extension(data, io.BytesIO(data), canonical_extension(extension))]


def _extension(content: _Content, file: IO[bytes], hint: str) -> str:
    head = content[:_HEAD_BYTES]
    if not head:
        raise DocumentError("The file is empty.")
    if head.startswith(_LFS_POINTER):
        raise DocumentError(
            "The file is a Git LFS pointer, not the file itself. Run `git lfs pull` to fetch it."
        )
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_extension(file, hint)
    if head.startswith(_OLE):
        return _ole_extension(content, hint)
    text = is_text(head)
    binary = None if text else _binary_extension(content)
    if binary:
        return binary
    if re.match(rb"(\xef\xbb\xbf)?\s*%PDF-", head) or (
        b"%PDF-" in head[:1024] and (hint == ".pdf" or not text)
    ):
        _check_pdf(content, file)
        return ".pdf"
    if text:
        return _text_extension(decode_text(head).lstrip(), hint)
    return hint if _is_other_binary(hint) else ".bin"


def _is_other_binary(hint: str) -> bool:
    return hint in BY_EXTENSION and BY_EXTENSION[hint].family not in _TOLD_BY_CONTENT


def _binary_extension(content: _Content) -> str | None:
    head = content[:512]
    for signature, extension in _BINARY_SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            if _picture_is_truncated(content, extension):
                raise DocumentError(_TRUNCATED)
            return extension
    return None


def _picture_is_truncated(content: _Content, extension: str) -> bool:
    if extension == ".png":
        return content.rfind(b"IEND", 0) < 0
    if extension == ".jpg":
        return content.rfind(b"\xff\xd9", 0) < 0
    if extension == ".webp":
        return len(content) < 8 + int.from_bytes(content[4:8], "little")
    return False


def _text_extension(text: str, hint: str) -> str:
    if hint in OTHER_TEXT:
        return hint
    plain = hint in BY_EXTENSION and BY_EXTENSION[hint].family in _PLAIN_FAMILIES
    signatures = dict(_TEXT_SIGNATURES)
    if not plain or hint in {".xml", ".json"}:
        signatures |= _MARKUP_SIGNATURES
    for signature, extension in signatures.items():
        if re.match(signature, text, re.DOTALL | re.IGNORECASE):
            return extension
    return hint if plain else ".txt"


def _check_pdf(content: _Content, file: IO[bytes]) -> None:
    # Readers rebuild a PDF that has lost its end, and silently drop the pages that were there.
    end = max(content.rfind(b"startxref", 0), content.rfind(b"%%EOF", 0))
    if end <= max(content.rfind(b" obj", 0), 0):
        raise DocumentError(_TRUNCATED)
    try:
        file.seek(0)
        pikepdf.open(file).close()  # type: ignore[arg-type]
    except pikepdf.PasswordError as error:
        raise DocumentError(_PASSWORD) from error
    except (pikepdf.PdfError, RuntimeError, ValueError) as error:
        raise DocumentError("The PDF is damaged and cannot be opened.") from error


def _ole_extension(content: _Content, hint: str) -> str:
    def has_stream(name: str) -> bool:
        return content.find(f"{name}\0".encode("utf-16-le"), 0) >= 0

    if has_stream("EncryptedPackage"):
        raise DocumentError(_PASSWORD)
    if _is_other_binary(hint):
        return hint
    return next((found for name, found in _OLE_STREAMS.items() if has_stream(name)), ".bin")


def _zip_extension(file: IO[bytes], hint: str) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise DocumentError(_PASSWORD)
            content_types = _start_of(archive, "[content_types].xml")
            declared = _start_of(archive, "mimetype").strip()
            names = archive.namelist()
    except zipfile.BadZipFile as error:
        damaged = zipfile.is_zipfile(file)
        raise DocumentError("The file is damaged." if damaged else _TRUNCATED) from error
    except (zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise DocumentError("The file is damaged.") from error
    if "xl/workbook.bin" in names:
        return ".xlsb"
    for known in BY_EXTENSION.values():
        media_type = known.media_type.lower()
        if known.family in _OFFICE_FAMILIES and _main_part_type(media_type) in content_types:
            return known.extension
        if known.family not in _TOLD_BY_CONTENT and media_type == declared:
            return known.extension
    return hint if _is_other_binary(hint) else ".zip"


def _main_part_type(media_type: str) -> str:
    main = media_type.removesuffix(".12") + ".main+xml"
    return main.replace("word.template.macroenabled", "word.template.macroenabledtemplate")


def _start_of(archive: zipfile.ZipFile, name: str) -> str:
    for member in archive.infolist():
        if member.filename.lower() == name:
            with archive.open(member) as opened:
                return decode_text(opened.read(4 << 20)).lower()
    return ""
