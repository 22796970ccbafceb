"""Zips and OLE files hold many types. What is inside says which."""

import math
import struct
import zipfile
import zlib
from typing import IO

import olefile

from blindgrade.documents.errors import PASSWORD, TRUNCATED, DocumentError
from blindgrade.documents.known_formats import BY_EXTENSION, Family, family_of
from blindgrade.documents.text_encoding import decode_text

OLE = olefile.MAGIC

_DAMAGED = "The file is damaged."
_OFFICE_FAMILIES = {Family.DOCUMENT, Family.SLIDES, Family.WORKBOOK}
_DECLARING_FAMILIES = {Family.OPEN_DOCUMENT, Family.OTHER}
_OLE_STREAMS = {
    "__properties_version1.0": ".msg",
    "WordDocument": ".doc",
    "PowerPoint Document": ".ppt",
    "Workbook": ".xls",
    "Book": ".xls",
}


def ole_extension(file: IO[bytes], hint: str) -> str:
    size = file.seek(0, 2)
    try:
        compound = olefile.OleFileIO(file)
    except (OSError, ValueError, IndexError, OverflowError, struct.error, RecursionError) as error:
        file.seek(0)
        is_locked = "EncryptedPackage".encode("utf-16-le") in file.read(1 << 16)
        raise DocumentError(
            PASSWORD if is_locked else "The file is cut short or damaged."
        ) from error
    if compound.exists("EncryptedPackage"):
        raise DocumentError(PASSWORD)
    # olefile drops the table's entries for sectors that are missing, and leaves the links to them.
    sector_bytes, table = compound.sectorsize, compound.fat  # type: ignore[attr-defined]
    sectors = math.ceil(size / sector_bytes) - 1
    if any(sectors <= link <= olefile.MAXREGSECT for link in table):
        raise DocumentError(TRUNCATED)
    found = (extension for name, extension in _OLE_STREAMS.items() if compound.exists(name))
    return next(found, _unless_known(hint, ".bin"))


def zip_extension(file: IO[bytes], hint: str) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise DocumentError(PASSWORD)
            content_types = _start_of(archive, "[content_types].xml")
            declared = _start_of(archive, "mimetype").strip()
            manifest = _start_of(archive, "meta-inf/manifest.xml")
            names = archive.namelist()
    except zipfile.BadZipFile as error:
        raise DocumentError(_DAMAGED if zipfile.is_zipfile(file) else TRUNCATED) from error
    except (zlib.error, EOFError, NotImplementedError, ValueError, OSError) as error:
        raise DocumentError(_DAMAGED) from error
    if ":encryption-data" in manifest:
        raise DocumentError(PASSWORD)
    if "xl/workbook.bin" in names:
        return ".xlsb"
    for known in BY_EXTENSION.values():
        media_type = known.media_type.lower()
        if known.family in _OFFICE_FAMILIES and _main_part_type(media_type) in content_types:
            return known.extension
        if known.family in _DECLARING_FAMILIES and media_type == declared:
            return known.extension
    # Scrubbed as an archive, another program's package would keep its properties.
    is_package = (content_types and "_rels/.rels" in names) or (manifest and "meta.xml" in names)
    return _unless_known(hint, ".bin" if is_package else ".zip")


def _unless_known(hint: str, fallback: str) -> str:
    return hint if family_of(hint) is Family.OTHER else fallback


def _main_part_type(media_type: str) -> str:
    main = media_type.removesuffix(".12") + ".main+xml"
    return main.replace("word.template.macroenabled", "word.template.macroenabledtemplate")


def _start_of(archive: zipfile.ZipFile, name: str) -> str:
    for member in archive.infolist():
        if member.filename.lower() == name:
            with archive.open(member) as opened:
                return decode_text(opened.read(4 << 20)).lower()
    return ""
