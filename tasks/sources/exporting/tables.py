"""An export's rows as parquet and as JSON Lines, with the same values in both."""

import io
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tasks.sources.importing.columns import AMOUNT_COLUMNS, FILE_COLUMNS, LINK_COLUMNS
from tasks.sources.importing.metadata import spelled

Rows = Sequence[Mapping[str, Any]]


def as_json_lines(rows: Rows) -> Iterator[bytes]:
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        # Some readers end a line at these, though JSON does not.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield f"{line}\n".encode()


def as_parquet(rows: Rows) -> bytes:
    import pyarrow.parquet  # noqa: PLC0415 (every command imports this module)

    types = {
        "text": pyarrow.string(),
        "texts": pyarrow.list_(pyarrow.string()),
        "flag": pyarrow.bool_(),
        "count": pyarrow.int64(),
        "number": pyarrow.float64(),
    }
    columns = {}
    for name in dict.fromkeys(name for row in rows for name in row):
        values = [row.get(name) for row in rows]
        kind = _kind_of(name, [value for value in values if value is not None])
        if kind == "text":
            values = [None if value is None else spelled(value) for value in values]
        columns[name] = pyarrow.array(values, types[kind])
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), content)
    return content.getvalue()


def _kind_of(name: str, values: list[Any]) -> str:
    """Metadata whose values are of several types is written as text."""
    if not values:
        is_list = name in (*FILE_COLUMNS, *LINK_COLUMNS)
        return "number" if name in AMOUNT_COLUMNS else "texts" if is_list else "text"
    kinds = {type(value) for value in values}
    if kinds == {bool}:
        return "flag"
    if kinds == {list} and all(isinstance(item, str) for value in values for item in value):
        return "texts"
    if kinds <= {int, float} and all(isinstance(v, float) or abs(v) < 2**53 for v in values):
        return "count" if kinds == {int} else "number"
    return "text"
