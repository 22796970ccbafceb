"""Tables in files: read as people save them, and written so that spreadsheets open them."""

from blindgrade.tables.writing import write_csv

__all__ = ["write_csv"]
