"""Read a table, telling its format by its content."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from typing import IO

from blindgrade.errors import Refusal
from blindgrade.tables.columns import Aliases, Columns
from blindgrade.tables.decoding import decode, encoding_of
from blindgrade.tables.delimited import read_delimited
from blindgrade.tables.json_lines import looks_like_json, read_json_lines
from blindgrade.tables.parquet import read_parquet
from blindgrade.tables.table import (
    MOST_TABLE_BYTES,
    NotThisTable,
    Table,
    too_large,
)

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
"""For finding tables in a folder. A file that is read is told by its content."""
ACCEPT = ",".join([*SUFFIXES, ".txt"])
"""For the `accept` attribute of an upload."""
FORMATS = "CSV, TSV, xlsx, JSON, JSONL or parquet"

_SAMPLE_BYTES = 1024**2
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19]|^%PDF")


def read_table(
    stream: IO[bytes],
    *,
    columns: Sequence[str],
    aliases: Aliases | None = None,
    mapping: Mapping[str, str] | None = None,
    sheet: str = "",
    keep_unknown: bool = False,
) -> Table:
    """Read the named columns of CSV, TSV, xlsx, JSON, JSON Lines or parquet from a seekable file.

    Only the first of `columns` must be there. Headings match whatever their case and spacing.

    `aliases` gives other headings for a column: {"task_id": ["id", "question id"]}.
    `mapping` is the user's own word, from heading to column: {"Ref": "task_id", "Prompt": ""},
    where "" says that a heading is none of the columns. It beats a column's own name, which beats
    an alias. `sheet` picks a workbook's sheet. `keep_unknown` fills `Row.unknown`.

    Every fault is a `Refusal`. An `UnclearTable` carries the headings and sheets to choose from,
    and is a `NotThisTable` if the first column is missing. A `FaultyTable` carries `Problem`s.
    """
    wanted = Columns(columns, aliases, mapping, keep_unknown=keep_unknown)
    start = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if start.startswith(b"PAR1"):
        return read_parquet(stream, wanted)
    sample = start.decode(encoding_of(start), "replace")
    if not sample.strip():
        raise NotThisTable("The file is empty.")
    if _BINARY.search(sample[:1000]) and wanted.key not in sample:
        raise NotThisTable("The file is not parquet, JSONL or CSV.")
    content = stream.read(MOST_TABLE_BYTES + 1)
    if len(content) > MOST_TABLE_BYTES:
        raise too_large()
    text, warnings = decode(content)
    if re.search(r"\0{16}\s*\Z", text[-100:]):
        raise Refusal("The file ends in zero bytes, so it was not copied whole. Copy it again.")
    table = (read_json_lines if looks_like_json(text) else read_delimited)(text, wanted)
    return dataclasses.replace(table, warnings=warnings + table.warnings)
