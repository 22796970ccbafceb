"""Gives formulas the stored results that a spreadsheet program would have saved with them."""

from .early_dates import with_excels_calendar
from .filling import fill_cached_values

__all__ = ["fill_cached_values", "with_excels_calendar"]
