"""A draft or a revision as a grader would get it, through the study's own pipeline and viewers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from django.http import Http404
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from blindgrade.documents import markdown_to_html
from tasks.models import Job, Rendition
from tasks.packets.assembly import listing_order
from tasks.packets.blind import BlindFile, blind_file, preview_source
from tasks.packets.typed_lists import request_to_html
from tasks.packets.viewers import render_preview
from tasks.sources.authoring.models import Attachment, Draft, DraftFile, Revision, RevisionFile

LABEL = "A"


@dataclass(frozen=True)
class Exhibited:
    id: int
    kind: str
    blind: BlindFile
    rendition: Rendition
    """Unsaved, for a file that has none of its own."""
    is_pending: bool
    failure: str
    """Why a study would hold it back until an administrator decides."""


@dataclass(frozen=True)
class Pane:
    is_reference: bool
    files: list[Exhibited]
    shown: Exhibited
    preview: SafeString


class Exhibit:
    """The caller has authorized the look."""

    def __init__(self, work: Draft | Revision) -> None:
        self.work = work
        self._route = "draft-file" if isinstance(work, Draft) else "revision-file"

    @property
    def request(self) -> SafeString:
        return mark_safe(request_to_html(self.work.prompt))

    @property
    def text(self) -> SafeString:
        text = self.work.deliverable_text.strip()
        return mark_safe(markdown_to_html(text) if text else "")

    @cached_property
    def files(self) -> list[Exhibited]:
        related = ("job", "download", "rendition__download", "unreleased__download")
        rows: list[DraftFile | RevisionFile] = list(
            self.work.files.select_related(*(f"preparation__{name}" for name in related))
        )
        references = [row for row in rows if row.kind == Attachment.Kind.REFERENCE]
        work = [row for row in rows if row.kind == Attachment.Kind.DELIVERABLE]
        work.sort(key=lambda row: listing_order(row.preparation.extension))
        return [
            *(self._exhibited(row, 0) for row in references),
            *(self._exhibited(row, number) for number, row in enumerate(work, start=1)),
        ]

    @cached_property
    def references(self) -> Pane | None:
        return self._first_of(Attachment.Kind.REFERENCE)

    @cached_property
    def deliverable(self) -> Pane | None:
        return self._first_of(Attachment.Kind.DELIVERABLE)

    def file(self, file_id: int) -> Exhibited:
        if found := next((file for file in self.files if file.id == file_id), None):
            return found
        raise Http404

    def pane(
        self, shown: Exhibited, query: Mapping[str, str] | None = None, *, in_place: bool = False
    ) -> Pane:
        preview = SafeString()
        if shown.blind.has_preview:
            source = preview_source(shown.blind, shown.rendition)
            preview = render_preview(source, query or {}, in_place=in_place)
        alike = [file for file in self.files if file.kind == shown.kind]
        return Pane(shown.kind == Attachment.Kind.REFERENCE, alike, shown, preview)

    def _first_of(self, kind: str) -> Pane | None:
        return next((self.pane(file) for file in self.files if file.kind == kind), None)

    def _exhibited(self, row: DraftFile | RevisionFile, number: int) -> Exhibited:
        preparation, job = row.preparation, row.preparation.job
        own = getattr(preparation, "rendition", None)
        rendition = own or preparation.unreleased
        rendition = rendition or Rendition(
            extension=preparation.download_extension or preparation.extension,
            download=preparation.download,
        )
        name = f"{LABEL}-{number}{rendition.extension}" if number else row.name
        url = reverse(self._route, args=[self.work.pk, row.pk])
        has_failed = own is None and job.state == Job.State.FAILED
        return Exhibited(
            id=row.pk,
            kind=row.kind,
            blind=blind_file(rendition, name=name, url=url, downloads=True),
            rendition=rendition,
            is_pending=own is None and not has_failed,
            failure=job.error if has_failed else "",
        )
