"""Files that could not be prepared, and so hold their comparisons."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grading.models import Study, Withheld
from grading.studies.contents import Contents
from grading.studies.models import HeldAtLock
from tasks.models import Job, PacketFile, Rendition
from tasks.sources.models import Origin, Scrubbing

_PASSED_ON_AS: dict[str, str] = {
    Rendition.Outcome.UNOPENABLE: "“cannot be opened”",
    Rendition.Outcome.SCRUBBED: "a download",
    Rendition.Outcome.UNSCRUBBED: "an unscrubbed download",
    Rendition.Outcome.NO_DOWNLOAD: "a file with no download",
}
_PREVIEWED_AS: dict[str, str] = {
    Rendition.Outcome.UNSCRUBBED: "a preview and a download that holds unscrubbed files",
    Rendition.Outcome.NO_DOWNLOAD: "a preview with no download",
}


@dataclass(frozen=True)
class HeldFile:
    """A file, or several in one deliverable that share a cause and so are decided together."""

    file_ids: tuple[int, ...]
    task_id: str
    system: str
    """Empty for a reference file."""
    name: str
    cause: str
    comparisons: int
    excluded: bool
    has_download: bool
    lacks_scrubber: bool
    """It, or a file that it holds, could not be scrubbed."""
    can_be_retried: bool
    """False for a type with no scrubber, which could only come out the same."""
    has_preview: bool
    passed_on_as: str = ""

    @property
    def id(self) -> int:
        return self.file_ids[0]


def held_packet_ids(contents: Contents) -> set[int]:
    if contents.study.state == Study.State.LOCKED:
        return set(HeldAtLock.objects.filter(study=contents.study).values_list("packet", flat=True))
    withheld = Withheld.objects.filter(study=contents.study).values_list("packet", flat=True)
    return {*withheld, *(file.packet_id for file in failed_files(contents))}


def failed_files(contents: Contents) -> list[PacketFile]:
    files = contents.unprepared_files
    return [file for file in files if file.preparation.job.state == Job.State.FAILED]


def held_files(contents: Contents) -> list[HeldFile]:
    """Those that hold a comparison, and those that were excluded."""
    files = failed_files(contents)
    files += PacketFile.objects.filter(
        # Excluded here, but since prepared for another study: it must stay within reach to undo.
        # A deliverable always is, in the blinding report.
        packet__in=contents.excluded_packet_ids - {file.packet_id for file in files},
        packet__deliverable=None,
        position=0,
    ).select_related("packet", "preparation__job")
    return _describe(contents, files, passed_on={})


def passed_on_files(contents: Contents) -> list[HeldFile]:
    """Those that were held, and that graders now get a substitute for."""
    rows = contents.study.substitutes.values_list(
        "preparation", "rendition__outcome", "rendition__preview_kind"
    )
    passed_on = {
        preparation: (_PREVIEWED_AS if previewed else _PASSED_ON_AS)[outcome]
        for preparation, outcome, previewed in rows
    }
    files = PacketFile.objects.filter(preparation__in=passed_on).order_by("pk")
    return _describe(contents, files.select_related("packet", "preparation__job"), passed_on)


def _describe(
    contents: Contents, files: Iterable[PacketFile], passed_on: Mapping[int, str]
) -> list[HeldFile]:
    groups = defaultdict(list)
    for file in files:
        fate = passed_on.get(file.preparation_id, "")
        groups[file.packet, file.preparation.job.error, fate].append(file)
    origins = Origin.objects.select_related("system").in_bulk(
        {packet.deliverable_id for packet, _, _ in groups if packet.deliverable_id},
        field_name="deliverable_id",
    )
    records = Scrubbing.objects.filter(
        preparation__in=[group[0].preparation_id for group in groups.values()]
    )
    scrubbed = set(records.values_list("preparation", flat=True))
    described = []
    for (packet, cause, fate), group in groups.items():
        excluded = packet.pk in contents.excluded_packet_ids and not fate
        pool = contents.entries if excluded else contents.included
        entries = [entry for entry in pool if packet.pk in entry.packet_ids]
        if not entries:
            continue
        origin, preparation = origins.get(packet.deliverable_id), group[0].preparation
        names = (origin.file_names[file.source_position] if origin else file.name for file in group)
        has_download = preparation.download_id is not None
        lacks_scrubber = has_download and not preparation.download_is_scrubbed
        described.append(
            HeldFile(
                file_ids=tuple(file.pk for file in group),
                task_id=entries[0].version.task.external_id,
                system=origin.system.name if origin else "",
                name=", ".join(names),
                cause=cause,
                comparisons=len(entries),
                excluded=excluded,
                has_download=has_download and (contents.study.allow_downloads or not origin),
                lacks_scrubber=lacks_scrubber,
                can_be_retried=not lacks_scrubber or preparation.pk in scrubbed,
                has_preview=preparation.unreleased_id is not None,
                passed_on_as=fate,
            )
        )
    return described
