"""Text has no metadata, but for a byte order mark that only some programs write."""

import codecs
import shutil
from typing import IO

from blindgrade.documents.scrubbing.nesting import Nesting

_STEP_BYTES = 1 << 20


def scrub_text(source: IO[bytes], target: IO[bytes], nesting: Nesting) -> None:
    if _has_needless_mark(source):
        nesting.removed("Byte order mark")
        source.seek(len(codecs.BOM_UTF8))
    else:
        source.seek(0)
    shutil.copyfileobj(source, target, _STEP_BYTES)


def _has_needless_mark(source: IO[bytes]) -> bool:
    # Excel needs the mark to read a CSV as UTF-8, so it goes only from pure ASCII.
    if source.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        return False
    all_ascii = all(piece.isascii() for piece in iter(lambda: source.read(_STEP_BYTES), b""))
    return all_ascii and source.tell() > len(codecs.BOM_UTF8)
