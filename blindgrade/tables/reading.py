"""Read a table, telling its format by its content."""

import dataclasses
import re
from collections.abc import Sequence
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables.decoding import decode, encoding_of
from blindgrade.tables.delimited import read_delimited
from blindgrade.tables.json_lines import looks_like_json, read_json_lines
from blindgrade.tables.parquet import read_parquet
from blindgrade.tables.table import (
    MOST_TABLE_BYTES,
    Columns,
    NotThisTable,
    Table,
    letters_of,
    too_large,
)

_SAMPLE_BYTES = 1024**2
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]|^%PDF")


def read_table(stream: IO[bytes], *, columns: Sequence[str]) -> Table:
    """Read the named columns of parquet, JSON Lines or CSV. Only the first must be there."""
    wanted = Columns(columns)
    start = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if start.startswith(b"PAR1"):
        return read_parquet(stream, wanted)
    sample = start.decode(encoding_of(start), "replace")
    if not sample.strip():
        raise NotThisTable("The file is empty.")
    if letters_of(wanted.key) not in letters_of(sample):
        # Settled from the sample, so that a large file of some other kind is never read whole.
        if _BINARY.search(sample[:1000]):
            raise NotThisTable("The file is not parquet, JSONL or CSV.")
        raise wanted.key_is_missing(_headings_in(sample))
    content = stream.read(MOST_TABLE_BYTES + 1)
    if len(content) > MOST_TABLE_BYTES:
        raise too_large()
    text, warnings = decode(content)
    if re.search(r"\0{16}\s*\Z", text[-100:]):
        raise Refusal("The file ends in zero bytes, so it was not copied whole. Copy it again.")
    table = (read_json_lines if looks_like_json(text) else read_delimited)(text, wanted)
    return dataclasses.replace(table, warnings=warnings + table.warnings)


def _headings_in(sample: str) -> list[str]:
    line = sample.strip().splitlines()[0]
    if looks_like_json(sample):
        return list(dict.fromkeys(re.findall(r'[{,]\s*"([\w -]+)"\s*:', line)))
    return [heading.strip('" ') for heading in re.split(r"[,;\t|]", line[:1000])]
