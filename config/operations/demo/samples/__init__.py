"""The demo's synthetic tasks and deliverables. Every organization and figure in them is made up."""

from config.operations.demo.samples.layout import Samples, write_samples
from config.operations.demo.samples.task import Notes

__all__ = ["Notes", "Samples", "write_samples"]
