import shutil
import tempfile
from typing import IO

import pyarrow
import pyarrow.parquet

from blindgrade.errors import Refusal
from blindgrade.tables.columns import Columns
from blindgrade.tables.rows import RowMaker, table_of
from blindgrade.tables.table import MOST_TABLE_BYTES, Row, Table, too_large

_MOST_ROWS = 1_000_000


def read_parquet(stream: IO[bytes], columns: Columns) -> Table:
    # Parquet is read from its end, and seeking backwards in a zip member inflates it all again.
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        try:
            return _read(pyarrow.parquet.ParquetFile(copy), columns)
        except (pyarrow.ArrowException, OSError, ValueError):
            raise Refusal("The parquet file is damaged or cut short. Copy it again.") from None


def _read(file: pyarrow.parquet.ParquetFile, columns: Columns) -> Table:
    headings = columns.headings_for(file.schema_arrow.names)
    columns.check(headings)
    if file.metadata.num_rows > _MOST_ROWS:
        raise Refusal(f"The table has more than {_MOST_ROWS:,} rows. Split it into several.")
    maker = RowMaker(headings, columns)
    rows: list[Row] = []
    size = 0
    for batch in file.iter_batches(batch_size=64, use_threads=False):
        size += batch.nbytes
        if size > MOST_TABLE_BYTES:
            raise too_large()
        for cells in batch.to_pylist():
            rows.append(maker.row(f"row {len(rows) + 1}", list(cells.values())))
    return table_of(headings, rows, columns)
