"""Workbooks and tables as grids. docs/workbooks.md describes the stored format."""

from .delimited import preview_table
from .excel import preview_workbook

__all__ = ["preview_table", "preview_workbook"]
