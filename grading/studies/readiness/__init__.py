"""The readiness check: what could waste graders’ time, and how much of it a study takes."""
