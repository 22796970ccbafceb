import io
import re
from collections.abc import Callable
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

TIMESTAMP = re.compile(rb"\d{4}-\d\d-\d\dT[\d:]{8}Z")


def undated(save: Callable[[IO[bytes]], object]) -> bytes:
    """Save an Office file without the time of day, so that importing it again changes nothing."""
    saved = io.BytesIO()
    save(saved)
    return _repack(saved.getvalue())


def _repack(archive: bytes) -> bytes:
    packed = io.BytesIO()
    with ZipFile(io.BytesIO(archive)) as source, ZipFile(packed, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name.endswith(".xlsx"):  # the data behind a slide's chart
                content = _repack(content)
            elif name == "docProps/core.xml":
                content = TIMESTAMP.sub(b"2026-01-01T00:00:00Z", content)
            target.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()
