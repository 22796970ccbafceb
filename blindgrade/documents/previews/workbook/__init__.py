"""Workbooks and tables as grids. docs/workbooks.md describes the stored format."""

from .delimited import preview_table
from .excel import preview_workbook
from .stored import StoredSheet

__all__ = ["StoredSheet", "preview_table", "preview_workbook"]
