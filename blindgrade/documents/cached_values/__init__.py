"""Gives formulas the stored results that a spreadsheet program would have saved with them."""

from .filling import fill_cached_values

__all__ = ["fill_cached_values"]
