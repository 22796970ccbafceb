"""Notes that a grader pins to a place in a file.

In the form, `note-<id>` holds a note's text and `pin-<id>` its place. In a judgment, each note is
a dict with at least `position` (the candidate's, or None for a reference file), `file` (its name
as graders saw it, or "" for a deliverable's text), `place` (in words, such as "page 3") and `text`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from grading.models import Judgment
from grading.workspace.desk import Desk


@dataclass(frozen=True)
class Note:
    """For templates."""

    id: str
    text: str


def notes_of(desk: Desk, answers: Mapping[str, str]) -> tuple[Note, ...]:
    return ()


def read_notes(
    desk: Desk, answers: Mapping[str, str], display_order: Sequence[int]
) -> list[dict[str, Any]]:
    """For `Judgment.notes`."""
    return []


def notes_in(judgment: Judgment) -> dict[str, str]:
    """The inverse of `read_notes`."""
    return {}
