"""Copy a file without the metadata that says who or what made it. See docs/scrubbing.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from blindgrade.documents.scrubbing.dispatch import scrub

__all__ = ["scrub"]


def __getattr__(name: str) -> object:
    # Every command reads records from this package, and only a workshop needs the scrubbers.
    if name == "scrub":
        return import_module(f"{__name__}.dispatch").scrub
    raise AttributeError(name)
