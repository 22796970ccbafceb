"""Experts write tasks in the browser. See docs/authoring.md."""
