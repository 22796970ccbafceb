"""Text beside files is hidden as chat. Beside nothing but pictures, it may be the work itself."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from grading.studies.contents import Contents
from tasks.models import DeliverableFile
from tasks.sources.models import Origin

PICTURES = (".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp")
FEWEST_WORDS = 150


@dataclass(frozen=True)
class HiddenText:
    system: str
    task_id: str
    words: int


def hidden_texts(contents: Contents) -> list[HiddenText]:
    if contents.study.show_closing_text:
        return []
    in_study = {deliverable for entry in contents.included for deliverable in entry.deliverable_ids}
    files = DeliverableFile.objects.filter(deliverable=OuterRef("deliverable"))
    rows = Origin.objects.filter(
        Exists(files),
        ~Exists(files.exclude(extension__in=PICTURES)),
        version__task__task_set=contents.study.task_set_id,
    ).values_list("deliverable", "system__name", "version__task__external_id", "deliverable__text")
    return [
        HiddenText(system, task_id, len(text.split()))
        for deliverable, system, task_id, text in rows.order_by("pk")
        if deliverable in in_study and len(text.split()) >= FEWEST_WORDS
    ]
