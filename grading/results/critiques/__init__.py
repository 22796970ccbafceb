"""Searching what graders wrote, and one judgment beside its deliverables."""
