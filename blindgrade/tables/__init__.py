"""Tables in files: read as people save them, and written so that spreadsheets open them."""

from blindgrade.tables.columns import Aliases
from blindgrade.tables.formats import ACCEPT, FORMATS, SUFFIXES
from blindgrade.tables.problems import FaultyTable, Problem, Problems
from blindgrade.tables.reading import read_table
from blindgrade.tables.table import Heading, NotThisTable, Row, Table, UnclearTable
from blindgrade.tables.writing import write_csv

__all__ = [
    "ACCEPT",
    "FORMATS",
    "SUFFIXES",
    "Aliases",
    "FaultyTable",
    "Heading",
    "NotThisTable",
    "Problem",
    "Problems",
    "Row",
    "Table",
    "UnclearTable",
    "read_table",
    "write_csv",
]
