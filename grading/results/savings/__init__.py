"""Time and money saved by trying a system before an expert does the work."""

from grading.results.savings.figures import SystemSavings, savings_of

__all__ = ["SystemSavings", "savings_of"]
