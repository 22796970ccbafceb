"""Which files would change a warm LibreOffice, or be changed by what it converted before."""

import re
import zipfile
import zlib
from pathlib import Path

GRIDS = {".csv", ".tsv", ".xls"}
EMBEDDED_FONT = re.compile(r"(^|/)fonts/|\.(odttf|fntdata|ttf|otf)$", re.IGNORECASE)
AUTHOR = re.compile(rb":author\s*=")
LARGEST_PART = 256 << 20


def carries_state(source: Path) -> bool:
    """True of a file with embedded fonts or named authors, and of one that may have them.

    Fonts stay installed, and authors get their colours in the order in which they were first met.
    """
    if source.suffix.lower() in GRIDS:
        return False
    try:
        with zipfile.ZipFile(source) as package:
            names = package.namelist()
            if any(map(EMBEDDED_FONT.search, names)):
                return True
            if "word/document.xml" not in names:
                return not {"xl/workbook.xml", "ppt/presentation.xml"}.intersection(names)
            return any(
                part.file_size > LARGEST_PART or AUTHOR.search(package.read(part))
                for part in package.infolist()
                if part.filename.startswith("word/") and part.filename.endswith(".xml")
            )
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return True
