"""A few of the report's rows in full: each file's tells, and what scrubbing did to it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count

from blindgrade.documents import ScrubRecord
from grading.models import Judgment, Study
from grading.models.readiness import unprepared_files
from grading.studies.blinding.report import Row
from grading.studies.blinding.standing import visible_tells
from tasks.models import Job, PacketFile
from tasks.sources.models import Origin, Scan, Tell
from tasks.sources.scrub_records import records_of

TEXT = "The deliverable’s text"


@dataclass
class FileDetails:
    name: str
    number: int | None = None
    """As in A-2.docx. None for the deliverable's text."""
    record: ScrubRecord | None = None
    why_no_record: str = ""
    tells: list[Tell] = field(default_factory=list)
    failure: str = ""
    unread: str = ""


@dataclass(frozen=True)
class Details:
    row: Row
    files: list[FileDetails]
    failure: str
    """Of the scan as a whole."""
    judgments: int
    can_be_shown: bool


def details_of(study: Study, rows: Sequence[Row]) -> list[Details]:
    packet_ids = [row.packet_id for row in rows if row.packet_id]
    files = _files_of(rows)
    scans = Scan.objects.filter(packet__in=packet_ids).select_related("job")
    done = {scan.pk: scan for scan in scans if scan.job.state == Job.State.DONE}
    failures = {scan.packet_id: scan.job.error for scan in scans}
    for scan in done.values():
        for position, cause in scan.failures:
            files[scan.packet_id][position].failure = cause
        for position, places, more in scan.unread:
            listed = "; ".join([*places, f"and {more} more"] if more else places)
            files[scan.packet_id][position].unread = listed
    for tell in visible_tells(study).filter(scan__in=done).order_by("doubt", "pk"):
        own = files[done[tell.scan_id].packet_id]
        own.setdefault(tell.source_position, FileDetails(TEXT)).tells.append(tell)
    unready = unprepared_files(study.pk).filter(packet__in=packet_ids)
    unready_ids = {None, *unready.values_list("packet", flat=True)}
    judgments = Judgment.standing().filter(
        comparison__study=study, comparison__candidates__packet__in=packet_ids
    )
    judged = dict(judgments.values_list("comparison__candidates__packet").annotate(Count("pk")))
    return [
        Details(
            row=row,
            files=sorted(files[row.packet_id or 0].values(), key=lambda file: not file.tells),
            failure=failures.get(row.packet_id or 0, ""),
            judgments=judged.get(row.packet_id, 0),
            can_be_shown=row.packet_id not in unready_ids,
        )
        for row in rows
    ]


def _files_of(rows: Sequence[Row]) -> dict[int, dict[int | None, FileDetails]]:
    """By packet, and then by position in the deliverable."""
    deliverables = {row.packet_id: row.id for row in rows if row.packet_id}
    origins = Origin.objects.filter(deliverable__in=deliverables.values())
    names = dict(origins.values_list("deliverable", "file_names"))
    stored = PacketFile.objects.filter(packet__in=deliverables).select_related("preparation__job")
    records = records_of([file.preparation_id for file in stored])
    files: dict[int, dict[int | None, FileDetails]] = defaultdict(dict)
    for file in stored:
        record = records.get(file.preparation_id)
        files[file.packet_id][file.source_position] = FileDetails(
            name=names[deliverables[file.packet_id]][file.source_position],
            number=file.position + 1,
            record=record,
            why_no_record="" if record else file.preparation.job.error or "It is not prepared yet.",
        )
    return files
