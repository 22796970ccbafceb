import shutil
import tempfile
from collections.abc import Iterator
from typing import IO

import pyarrow
import pyarrow.parquet

from blindgrade.errors import Refusal
from blindgrade.tables.columns import Columns
from blindgrade.tables.rows import ROWS_FOR_EXAMPLES, RowMaker, is_filled, table_of, with_examples
from blindgrade.tables.table import (
    MOST_CELLS,
    MOST_ROWS,
    MOST_TABLE_BYTES,
    Table,
    too_large,
    too_long,
    too_many_cells,
)


def read_parquet(stream: IO[bytes], columns: Columns) -> Table:
    # Parquet is read from its end, and seeking backwards in a zip member inflates it all again.
    with tempfile.TemporaryFile() as copy:
        stream.seek(0)
        shutil.copyfileobj(stream, copy)
        try:
            file = pyarrow.parquet.ParquetFile(copy, buffer_size=1024**2, pre_buffer=False)
            return _read(file, columns)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise Refusal("The parquet file is damaged or cut short. Copy it again.") from None


def _read(file: pyarrow.parquet.ParquetFile, columns: Columns) -> Table:
    names = file.schema_arrow.names
    first = next(_records(file, None, batch_size=ROWS_FOR_EXAMPLES), [])
    headings = with_examples(columns.headings_for(names), first)
    columns.check(headings)
    read = [i for i, heading in enumerate(headings) if heading.column or columns.keep_unknown]
    if len(set(names)) < len(names):  # a repeated name cannot be asked for alone
        read = list(range(len(names)))
    if file.metadata.num_rows > MOST_ROWS:
        raise too_long()
    if file.metadata.num_rows * len(read) > MOST_CELLS:
        raise too_many_cells()
    maker = RowMaker([headings[index] for index in read], columns)
    batches = _records(file, [names[i] for i in read] if len(read) < len(names) else None)
    records = enumerate((record for batch in batches for record in batch), 1)
    rows = [maker.row(f"row {n}", record) for n, record in records if any(map(is_filled, record))]
    return table_of(headings, rows, columns)


def _records(
    file: pyarrow.parquet.ParquetFile, names: list[str] | None, *, batch_size: int = 128
) -> Iterator[list[tuple[object, ...]]]:
    size = 0
    for batch in file.iter_batches(batch_size=batch_size, columns=names, use_threads=False):
        if (size := size + batch.nbytes) > MOST_TABLE_BYTES:
            raise too_large()
        yield list(zip(*map(_values, batch.columns), strict=True))


def _values(column: "pyarrow.Array") -> list[object]:
    if pyarrow.types.is_float32(column.type):  # or 7.3 would come out as 7.300000190734863
        column = column.cast(pyarrow.string()).cast(pyarrow.float64())
    return list(column.to_pylist())
