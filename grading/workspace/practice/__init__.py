"""Practice pairs: the grading page with feedback at the end, and no judgment."""
