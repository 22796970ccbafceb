"""The words in a scrubbed file, each run of them with its place."""

from blindgrade.documents.passages.dispatch import read_passages
from blindgrade.documents.passages.passage import Passage

__all__ = ["Passage", "read_passages"]
