"""Every blob is read to its end, outside any transaction."""

from collections.abc import Iterator

from django.apps import apps
from django.db.models import Q, Sum

from blindgrade.tables.problems import some_of
from config.operations.file_readers import reading_every_file
from config.operations.progress import Stages
from config.operations.stored_files import DamagedFile, StoredFile
from grading.models import Candidate, Comparison, PracticePair, Study, Substitute
from tasks.models import Blob, DeliverableFile, PacketFile, ReferenceFile, Rendition, RenditionPart

_BLOBS_AT_ONCE = 500


def file_faults(stages: Stages) -> Iterator[str]:
    total = Blob.objects.aggregate(size=Sum("size", default=0))["size"]
    with reading_every_file(), stages("Checking files", int(total), "B") as advance:
        for blob in _blobs():
            file = StoredFile.of_blob(blob.sha256, blob.size)
            try:
                for chunk in file.chunks():
                    advance(len(chunk))
            except DamagedFile as damage:
                yield f"The stored file {file.name} {damage}. {_uses_of(blob)}"


def _blobs() -> Iterator[Blob]:
    last = ""
    while page := list(Blob.objects.filter(pk__gt=last).order_by("pk")[:_BLOBS_AT_ONCE]):
        yield from page
        last = page[-1].pk


def _uses_of(blob: Blob) -> str:
    uses = []
    for model, kind, task in (
        (DeliverableFile, "a deliverable's original", "deliverable__version__task"),
        (ReferenceFile, "a reference file", "version__task"),
    ):
        places = model.objects.filter(blob=blob).order_by(task)
        found = places.values_list(f"{task}__external_id", f"{task}__task_set__name").distinct()
        if tasks := [f"{task_id} in “{task_set}”" for task_id, task_set in found]:
            uses.append(f"It is {kind} for the task {some_of(tasks)}.")
    if studies := _studies_showing(blob):
        noun = "study" if len(studies) == 1 else "studies"
        uses.append(f"Graders are given it in the {noun} {some_of(studies)}.")
    return " ".join(uses) or _rows_that_refer_to(blob)


def _studies_showing(blob: Blob) -> list[str]:
    in_previews = RenditionPart.objects.filter(blob=blob).values("rendition")
    renditions = Rendition.objects.filter(Q(download=blob) | Q(pk__in=in_previews))
    packets = PacketFile.objects.filter(preparation__rendition__in=renditions).values("packet")
    in_practice = Q(first__in=packets) | Q(second__in=packets) | Q(references__in=packets)
    studies = Study.objects.filter(
        Q(pk__in=Candidate.objects.filter(packet__in=packets).values("comparison__study"))
        | Q(pk__in=Comparison.objects.filter(references__in=packets).values("study"))
        | Q(pk__in=PracticePair.objects.filter(in_practice).values("study"))
        | Q(pk__in=Substitute.objects.filter(rendition__in=renditions).values("study"))
    )
    return [f"“{name}”" for name in studies.order_by("name").values_list("name", flat=True)]


def _rows_that_refer_to(blob: Blob) -> str:
    rows = [
        f"{model._meta.verbose_name} {pk}"
        for model in apps.get_models()
        for field in model._meta.fields
        if field.related_model is Blob
        for pk in model._base_manager.filter(**{field.name: blob}).values_list("pk", flat=True)
    ]
    return f"No study shows it. It belongs to {some_of(rows)}." if rows else "Nothing uses it."
