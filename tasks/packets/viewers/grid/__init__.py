"""Turns the stored rows of a sheet into the rows of an HTML table."""

from .table import Grid

__all__ = ["Grid"]
