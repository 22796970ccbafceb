"""Telling a table's format by its content, and naming the formats that are not read."""

import re
import zipfile
from enum import Enum, auto
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables.decoding import CHUNK_BYTES, glimpse
from blindgrade.tables.json_lines import looks_like_json
from blindgrade.tables.table import NotThisTable

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
"""For finding tables in a folder. A file that is read is told by its content."""
ACCEPT = ",".join([*SUFFIXES, ".txt"])
"""For the `accept` attribute of an upload."""
FORMATS = "CSV, TSV, xlsx, JSON, JSONL or parquet"

_SAVE_AS = "Save it as .xlsx or as “CSV UTF-8”."
_NOT_READ = {
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n": (
        "is a Git LFS pointer, not the table. Run “git lfs pull” first."
    ),
    rb"\xd0\xcf\x11\xe0": (
        "is an old Office file such as .xls, or has a password. "
        "Save it as .xlsx with no password, or as “CSV UTF-8”."
    ),
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "is compressed. Unpack it first.",
    rb"ARROW1|FEA1|\xff\xff\xff\xff": "is in Arrow’s format. Save it as parquet.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": f"is a web page or XML. {_SAVE_AS}",
}
_NOT_READ_IN_ZIP = {
    r"content\.xml": "is an OpenDocument file such as .ods",
    r"(.*/)?Index(/.*\.iwa|\.zip)": "is a Numbers document",
    r"xl/workbook\.bin": "is a binary workbook (.xlsb)",
}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")


class Format(Enum):
    DELIMITED = auto()
    JSON = auto()
    PARQUET = auto()
    WORKBOOK = auto()


def format_of(stream: IO[bytes]) -> Format:
    """Refuses a file that is in none of them."""
    stream.seek(0)
    start = stream.read(CHUNK_BYTES)
    if start.startswith(b"PAR1\x15") or start[:4] == start[-4:] == b"PAR1":
        return Format.PARQUET
    if start.startswith(b"PK\x03\x04"):
        _check_is_workbook(stream)
        return Format.WORKBOOK
    for mark, cause in _NOT_READ.items():
        if re.match(mark, start):
            raise Refusal(f"The file {cause}")
    text = glimpse(start)
    if not text.strip():
        raise NotThisTable("The file is empty.")
    # Text may hold stray control characters, but not in its first line.
    if text.startswith("%PDF") or _CONTROLS.search(text[:1000].partition("\n")[0]):
        raise NotThisTable(f"The file is not {FORMATS}.")
    if len(_CONTROLS.findall(text[:1000])) > 50 and not text.rstrip().endswith("\0" * 16):
        raise NotThisTable(f"The file is not {FORMATS}.")
    return Format.JSON if looks_like_json(text) else Format.DELIMITED


def _check_is_workbook(stream: IO[bytes]) -> None:
    try:
        with zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Refusal("The workbook or zip is damaged or cut short. Copy it again.") from None
    for pattern, cause in _NOT_READ_IN_ZIP.items():
        if any(re.fullmatch(pattern, name) for name in names):
            raise Refusal(f"The file {cause}. {_SAVE_AS}")
    if not any(name.lower().startswith("xl/") for name in names):
        raise NotThisTable(f"The file is a zip or a document, and not {FORMATS}.")
