"""Import task sets and submissions, or save one task or deliverable. See docs/importing.md."""

from tasks.sources.importing.blank_tables import blank_table
from tasks.sources.importing.columns import SUBMISSION_COLUMNS, TASK_COLUMNS, ColumnMapping
from tasks.sources.importing.editing import (
    TASK_FIELDS,
    NamedFile,
    SavedDeliverable,
    SavedTask,
    save_deliverable,
    save_task,
)
from tasks.sources.importing.intake import Progress
from tasks.sources.importing.loading import rubric_text
from tasks.sources.importing.metadata import deliverable_metadata, task_metadata
from tasks.sources.importing.report import (
    Entry,
    Heading,
    ImportRefused,
    ImportReport,
    MissingFile,
    Problem,
)
from tasks.sources.importing.stored import find_task_set
from tasks.sources.importing.submissions import import_deliverables
from tasks.sources.importing.task_sets import import_tasks

__all__ = [
    "SUBMISSION_COLUMNS",
    "TASK_COLUMNS",
    "TASK_FIELDS",
    "ColumnMapping",
    "Entry",
    "Heading",
    "ImportRefused",
    "ImportReport",
    "MissingFile",
    "NamedFile",
    "Problem",
    "Progress",
    "SavedDeliverable",
    "SavedTask",
    "blank_table",
    "deliverable_metadata",
    "find_task_set",
    "import_deliverables",
    "import_tasks",
    "rubric_text",
    "save_deliverable",
    "save_task",
    "task_metadata",
]
