"""Imports as jobs: upload, check, map columns, confirm. docs/tasks.md describes the steps."""

from tasks.sources.uploads.keeping import MOST_BYTES, MOST_FILES, check_limits
from tasks.sources.uploads.standing import Standing, State, recent_uploads, standing_of
from tasks.sources.uploads.starting import start_deliverables_import, start_tasks_import
from tasks.sources.uploads.steps import (
    KEPT_FOR,
    check_again,
    confirm_import,
    discard_import,
    remove_spent_uploads,
)

__all__ = [
    "KEPT_FOR",
    "MOST_BYTES",
    "MOST_FILES",
    "Standing",
    "State",
    "check_again",
    "check_limits",
    "confirm_import",
    "discard_import",
    "recent_uploads",
    "remove_spent_uploads",
    "standing_of",
    "start_deliverables_import",
    "start_tasks_import",
]
