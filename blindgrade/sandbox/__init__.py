"""Running a program that is not trusted, where bubblewrap can."""

from blindgrade.sandbox.bubblewrap import Limits, confine, interpreter, why_unavailable

__all__ = ["Limits", "confine", "interpreter", "why_unavailable"]
