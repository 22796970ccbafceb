"""Import task sets and submissions in GDPval's layout. docs/importing.md describes it."""

from tasks.sources.importing.report import ImportReport
from tasks.sources.importing.stored import find_task_set
from tasks.sources.importing.submissions import import_deliverables
from tasks.sources.importing.task_sets import import_tasks

__all__ = ["ImportReport", "find_task_set", "import_deliverables", "import_tasks"]
