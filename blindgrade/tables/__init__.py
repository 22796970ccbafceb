"""Tables in files: read as people save them, and written so that spreadsheets open them."""

from blindgrade.tables.reading import read_table
from blindgrade.tables.table import NotThisTable, Row, Table
from blindgrade.tables.writing import write_csv

__all__ = ["NotThisTable", "Row", "Table", "read_table", "write_csv"]
