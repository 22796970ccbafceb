"""Export a task set or a submission in GDPval's layout, so that it imports again unchanged.

export = export_set(task_set=task_set, actor=request.user)
export.write_to(folder)
StreamingHttpResponse(export.zip_chunks())  # named f"{export.name}.zip"
"""

from tasks.sources.exporting.exports import export_set, export_submission
from tasks.sources.exporting.packing import Export

__all__ = ["Export", "export_set", "export_submission"]
