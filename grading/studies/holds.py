"""Files that could not be prepared, and what becomes of their comparisons."""

from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction
from django.db.models import Q

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Seat, Study
from grading.studies.contents import Contents, contents_of
from grading.studies.models import Exclusion
from tasks.models import Job, PacketFile
from tasks.packets import decisions
from tasks.sources.models import Origin


class Choice(StrEnum):
    RETRY = "retry"
    CANNOT_OPEN = "cannot-open"
    DOWNLOAD_ONLY = "download-only"
    EXCLUDE = "exclude"
    INCLUDE = "include"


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
    return {file.packet_id for file in contents.unprepared_files if _has_failed(file)}


def held_files(contents: Contents) -> list[HeldFile]:
    """Those that hold a comparison, and those that were excluded."""
    files = [file for file in contents.unprepared_files if _has_failed(file)]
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
                name=origin.file_names[file.position] if origin else file.name,
                cause=file.preparation.job.error,
                comparisons=len(entries),
                excluded=excluded,
                can_download=file.preparation.download_id is not None,
                download_is_scrubbed=file.preparation.download_is_scrubbed,
            )
        )
    return held


@transaction.atomic
def decide(*, study: Study, file_id: int, choice: Choice, actor: Person | None = None) -> None:
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if study.state == Study.State.LOCKED:
        raise Refusal(f"The study “{study}” is locked, so its comparisons cannot change.")
    if file_id not in {held.id for held in held_files(contents_of(study))}:
        raise Refusal(f"The study “{study}” has no held file with the number {file_id}.")
    file = PacketFile.objects.select_related("preparation").get(pk=file_id)
    match choice:
        case Choice.RETRY:
            decisions.retry_preparation(preparation=file.preparation, actor=actor)
        case Choice.CANNOT_OPEN:
            decisions.pass_on_as_unopenable(preparation=file.preparation, actor=actor)
        case Choice.DOWNLOAD_ONLY:
            if not study.allow_downloads and file.packet.deliverable_id:
                raise Refusal("This study has downloads switched off.")
            decisions.pass_on_as_download(preparation=file.preparation, actor=actor)
        case Choice.EXCLUDE:
            Exclusion.objects.get_or_create(study=study, packet=file.packet)
            audit.record("packet.excluded", actor=actor, study=study.pk, packet=file.packet_id)
        case Choice.INCLUDE:
            Exclusion.objects.filter(study=study, packet=file.packet).delete()
            audit.record("packet.included", actor=actor, study=study.pk, packet=file.packet_id)
    withdraw_excluded_seats(study)


def withdraw_excluded_seats(study: Study) -> None:
    """Bring the seats in line with the exclusions. Only held, so ungraded, seats are touched."""
    packets = Exclusion.objects.filter(study=study).values("packet")
    excluded = study.comparisons.filter(
        Q(references__in=packets) | Q(candidates__packet__in=packets)
    )
    withdrawn = study.seats.filter(state=Seat.State.WITHDRAWN)
    withdrawn.exclude(comparison__in=excluded).update(state=Seat.State.FREE)
    free = study.seats.filter(state=Seat.State.FREE)
    free.filter(comparison__in=excluded).update(state=Seat.State.WITHDRAWN)


def _has_failed(file: PacketFile) -> bool:
    return file.preparation.job.state == Job.State.FAILED
