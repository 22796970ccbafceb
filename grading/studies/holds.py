"""Files that could not be prepared, and so hold their comparisons."""

from dataclasses import dataclass

from grading.models import Study
from grading.studies.contents import Contents
from grading.studies.models import HeldAtLock
from tasks.models import Job, PacketFile
from tasks.sources.models import Origin


@dataclass(frozen=True)
class HeldFile:
    id: int
    task_id: str
    system: str
    """Empty for a reference file."""
    name: str
    cause: str
    comparisons: int
    excluded: bool
    can_download: bool
    download_is_scrubbed: bool


def held_packet_ids(contents: Contents) -> set[int]:
    if contents.study.state == Study.State.LOCKED:
        return set(HeldAtLock.objects.filter(study=contents.study).values_list("packet", flat=True))
    return {file.packet_id for file in failed_files(contents)}


def failed_files(contents: Contents) -> list[PacketFile]:
    files = contents.unprepared_files
    return [file for file in files if file.preparation.job.state == Job.State.FAILED]


def held_files(contents: Contents) -> list[HeldFile]:
    """Those that hold a comparison, and those that were excluded."""
    files = failed_files(contents)
    files += PacketFile.objects.filter(
        # Excluded here, but since prepared for another study: it must stay within reach to undo.
        packet__in=contents.excluded_packet_ids - {file.packet_id for file in files},
        position=0,
    ).select_related("packet", "preparation__job")
    origins = Origin.objects.select_related("system").in_bulk(
        [file.packet.deliverable_id for file in files if file.packet.deliverable_id],
        field_name="deliverable_id",
    )
    held = []
    for file in files:
        excluded = file.packet_id in contents.excluded_packet_ids
        pool = contents.entries if excluded else contents.included
        entries = [entry for entry in pool if file.packet_id in entry.packet_ids]
        if not entries:
            continue
        origin = origins.get(file.packet.deliverable_id)
        held.append(
            HeldFile(
                id=file.pk,
                task_id=entries[0].version.task.external_id,
                system=origin.system.name if origin else "",
                name=origin.file_names[file.source_position] if origin else file.name,
                cause=file.preparation.job.error,
                comparisons=len(entries),
                excluded=excluded,
                can_download=file.preparation.download_id is not None,
                download_is_scrubbed=file.preparation.download_is_scrubbed,
            )
        )
    return held
