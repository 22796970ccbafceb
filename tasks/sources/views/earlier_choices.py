"""The columns and the sheet that were chosen for a set's earlier imports, offered again."""

from dataclasses import dataclass

from tasks.models import Job
from tasks.sources.importing import ImportReport
from tasks.sources.models import Upload

_MOST_REMEMBERED = 20


@dataclass(frozen=True)
class Offer:
    columns: dict[str, str]
    """The whole mapping to check again with."""
    sheet: str
    differing: dict[str, str]
    """Headings that an earlier import read otherwise."""
    gone: list[str]
    """Headings that were mapped for the upload that this one replaces, and that it lacks."""


def offer_for(upload: Upload, report: ImportReport) -> Offer | None:
    """Never applied unasked: another table may use the same heading for something else."""
    earlier = Upload.objects.filter(
        task_set=upload.task_set_id or 0,
        kind=upload.kind,
        job__state=Job.State.DONE,
        dry_run=False,
        is_refused=False,
    ).order_by("-touched_at")
    remembered: dict[str, str] = {}
    sheet = ""
    for columns, chosen in earlier.values_list("columns", "sheet")[:_MOST_REMEMBERED]:
        remembered = columns | remembered
        sheet = sheet or (chosen if chosen in report.sheets else "")
    read_as = {one.heading: one.column for one in report.headings}
    kept = {heading: column for heading, column in upload.columns.items() if heading in read_as}
    taken = {column for column in read_as.values() if column}
    differing: dict[str, str] = {}
    for heading, column in remembered.items():
        is_open = heading in read_as and heading not in kept
        if is_open and read_as[heading] != column and column not in taken:
            differing[heading] = column
            taken |= {column} - {""}
    gone = [name for name, column in upload.columns.items() if column and name not in read_as]
    if not differing and not (gone and read_as and report.problems):
        return None
    return Offer(kept | differing, upload.sheet or sheet, differing, gone)
