"""The interval that a study can expect, and what more expert hours would buy."""
