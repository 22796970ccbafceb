"""Estimators for graded comparisons. docs/statistics.md has the methods and their coverage."""

from blindgrade.stats.win_rates import Estimate, win_rate

__all__ = ["Estimate", "win_rate"]
