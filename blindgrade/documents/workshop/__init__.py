"""The confined process in which every file is opened. See docs/converters.md."""

from blindgrade.documents.workshop.pool import run_step
from blindgrade.documents.workshop.process import Tray

__all__ = ["Tray", "run_step"]
