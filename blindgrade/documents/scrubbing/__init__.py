"""Copy a file without the metadata that says who or what made it. See docs/scrubbing.md."""

from blindgrade.documents.scrubbing.dispatch import scrub

__all__ = ["scrub"]
