"""A whole installation in one file. docs/backups.md gives the format, which is released."""
