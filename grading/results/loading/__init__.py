"""A study's judgments as numpy columns, read once. Every figure is computed from them."""

from grading.results.loading.results import Results

__all__ = ["Results"]
