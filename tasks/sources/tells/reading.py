"""The passages of a prepared file."""

import gzip
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction

from blindgrade.documents import PIPELINE_VERSION, ScrubbedFile, write_passages
from blindgrade.documents.known_formats import BY_EXTENSION
from tasks import storage
from tasks.models import Blob, Preparation, Rendition
from tasks.sources.models import Reading


def copy_for_graders(preparation: Preparation) -> tuple[Blob, str] | None:
    """The bytes that graders get, or could be given, and their extension."""
    rendition = Rendition.objects.filter(preparation=preparation).first()
    if rendition and rendition.download:
        return rendition.download, rendition.extension
    return (preparation.download, preparation.download_extension) if preparation.download else None


def passages_of(file: Blob, extension: str) -> Iterator[tuple[str, str | None]]:
    """Each place, with its text or None where it is not read. Raises DocumentError."""
    identity = {"file": file, "extension": extension, "pipeline_version": PIPELINE_VERSION}
    with storage.scratch_folder() as scratch:
        packed = Path(scratch) / "passages.gz"
        if known := Reading.objects.filter(**identity).first():
            storage.copy_to(known.passages, packed)
        else:
            _read(file, extension, packed)
            with storage.storing_for(Blob.objects.filter(pk=file.pk)) as store:
                blob = store(packed)
                with transaction.atomic():
                    storage.record([blob])
                    reading = Reading(passages_id=blob.pk, **identity)
                    Reading.objects.bulk_create([reading], ignore_conflicts=True)
        with gzip.open(packed, "rt", encoding="utf-8") as lines:
            while batch := lines.readlines(1 << 16):
                yield from json.loads(f"[{','.join(batch)}]")


def _read(file: Blob, extension: str, packed: Path) -> None:
    copy, written = packed.with_name(f"file{extension}"), packed.with_name("passages")
    storage.copy_to(file, copy)
    write_passages(ScrubbedFile(copy, BY_EXTENSION[extension]), written)
    with written.open("rb") as source, gzip.GzipFile(packed, "wb", 3, mtime=0) as target:
        shutil.copyfileobj(source, target)
