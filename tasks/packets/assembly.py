"""Making packets, and queueing the preparation of the files in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q

from blindgrade.documents import PIPELINE_VERSION, markdown_to_html
from tasks.jobs.queueing import queue_job, wake_workers
from tasks.models import Deliverable, Packet, PacketFile, Preparation, TaskSet, TaskVersion

PREPARE_FILE = "prepare-file"
_LONGEST_EXTENSION = 16


@dataclass(frozen=True)
class PacketIds:
    by_deliverable: dict[int, int]
    references_by_version: dict[int, int]


@dataclass(frozen=True)
class _Source:
    blob_id: str
    extension: str
    name: str = ""


def packet_ids(task_set: TaskSet) -> PacketIds:
    """The packets that today's pipeline has made for a set."""
    rows = Packet.objects.filter(
        Q(deliverable__version__task__task_set=task_set)
        | Q(references_of__task__task_set=task_set),
        pipeline_version=PIPELINE_VERSION,
    ).values_list("pk", "deliverable", "references_of")
    return PacketIds(
        {deliverable: pk for pk, deliverable, _ in rows if deliverable},
        {version: pk for pk, _, version in rows if version},
    )


def has_unprepared_file(packet_field: str) -> Exists:
    """A condition on the packet that `packet_field` of the outer query refers to."""
    return Exists(
        PacketFile.objects.filter(packet=OuterRef(packet_field), preparation__rendition=None)
    )


@transaction.atomic
def assemble_packets(
    *, task_set: TaskSet, deliverable_ids: Iterable[int], version_ids: Iterable[int]
) -> PacketIds:
    """Give each deliverable, and each version's reference files, a packet if it has none."""
    TaskSet.objects.select_for_update(no_key=True).get(pk=task_set.pk)
    known = packet_ids(task_set)
    versions = TaskVersion.objects.prefetch_related("reference_files").in_bulk(
        set(version_ids) - set(known.references_by_version)
    )
    deliverables = Deliverable.objects.prefetch_related("files").in_bulk(
        set(deliverable_ids) - set(known.by_deliverable)
    )
    drafts = [(version.pk, *_draft_references(version)) for version in versions.values()]
    drafts += [(work.version_id, *_draft_deliverable(work)) for work in deliverables.values()]
    # Task by task, so that the first comparisons are ready long before the last.
    drafts.sort(key=lambda draft: draft[0])
    Packet.objects.bulk_create(packet for _, packet, _ in drafts)
    PacketFile.objects.bulk_create(
        PacketFile(
            packet=packet,
            position=position,
            name=source.name,
            preparation=_preparation_of(source, is_reference=packet.deliverable_id is None),
        )
        for _, packet, sources in drafts
        for position, source in enumerate(sources)
    )
    wake_workers()
    return packet_ids(task_set)


def _draft_references(version: TaskVersion) -> tuple[Packet, list[_Source]]:
    packet = Packet(references_of=version, pipeline_version=PIPELINE_VERSION)
    return packet, [
        _Source(
            file.blob_id,
            PurePosixPath(file.name.strip()).suffix.lower()[:_LONGEST_EXTENSION],
            file.name,
        )
        for file in version.reference_files.all()
    ]


def _draft_deliverable(deliverable: Deliverable) -> tuple[Packet, list[_Source]]:
    packet = Packet(
        deliverable=deliverable,
        pipeline_version=PIPELINE_VERSION,
        text_html=markdown_to_html(deliverable.text) if deliverable.text else "",
    )
    return packet, [_Source(file.blob_id, file.extension) for file in deliverable.files.all()]


def _preparation_of(source: _Source, *, is_reference: bool) -> Preparation:
    """The same bytes are prepared once, however many deliverables and sets hold them."""
    identity = {
        "source_id": source.blob_id,
        "extension": source.extension,
        "is_reference": is_reference,
        "pipeline_version": PIPELINE_VERSION,
    }
    if known := Preparation.objects.filter(**identity).first():
        return known
    try:
        with transaction.atomic():
            return Preparation.objects.create(job=queue_job(kind=PREPARE_FILE), **identity)
    except IntegrityError:
        return Preparation.objects.get(**identity)
