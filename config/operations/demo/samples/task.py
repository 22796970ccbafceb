from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Notes:
    """What a grader might say of a deliverable, a sentence each, and how good it is from 0 to 1."""

    strength: str
    weakness: str
    quality: float


@dataclass(frozen=True)
class Work:
    """One deliverable. `text` is a model's closing message, or its whole answer."""

    files: Mapping[str, bytes]
    notes: Notes
    text: str = ""


@dataclass(frozen=True)
class SampleTask:
    task_id: str
    sector: str
    occupation: str
    prompt: str
    references: Mapping[str, bytes]
    rubric: Mapping[str, int]  # points by criterion
    baseline: Work
    large: Work
    small: Work
