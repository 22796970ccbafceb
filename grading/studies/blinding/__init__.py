"""The blinding report of a study, and what an administrator decides on reading it."""
