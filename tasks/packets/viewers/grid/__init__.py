"""Turns the stored rows of a sheet into the rows of an HTML table."""

from .finding import render_matches
from .outline import Outline
from .table import Grid

__all__ = ["Grid", "Outline", "render_matches"]
