"""The files of a draft, for its author, and of a revision, for whoever has a sighting."""

from functools import wraps

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.views.decorators.http import require_safe

from accounts.access import SignedInRequest, View, administrators_and_authors
from tasks.packets.streaming import stream_blob
from tasks.sources.authoring.access import own_draft, seen_revision
from tasks.sources.authoring.exhibits import Exhibit, Exhibited


def file_routes(name: str) -> list[URLPattern]:
    """To include under `<attachment_id>`, and either `<draft_id>` or `<revision_id>`."""
    return [
        path("", _on_file(_page), name=name),
        path("pane/", _on_file(_pane)),
        path("parts/<int:index>/", _on_file(_part)),
        path("download/", _on_file(_download)),
    ]


def _on_file(view: View) -> View:
    @wraps(view)
    def found(request: SignedInRequest, attachment_id: int, **ids: int) -> HttpResponseBase:
        if "draft_id" in ids:
            exhibit = Exhibit(own_draft(request.user, ids.pop("draft_id")))
        else:
            exhibit = Exhibit(seen_revision(request.user, ids.pop("revision_id")))
        return view(request, exhibit, exhibit.file(attachment_id), **ids)

    return administrators_and_authors(require_safe(found))


def _page(request: SignedInRequest, exhibit: Exhibit, file: Exhibited) -> HttpResponse:
    pane = exhibit.pane(file, request.GET.dict(), in_place=bool(request.htmx))
    if request.htmx:
        return HttpResponse(pane.preview)
    return render(request, "authoring/file.html", {"pane": pane})


def _pane(request: SignedInRequest, exhibit: Exhibit, file: Exhibited) -> HttpResponse:
    return render(request, "authoring/pane.html", {"pane": exhibit.pane(file)})


def _part(request: SignedInRequest, _: Exhibit, file: Exhibited, index: int) -> HttpResponseBase:
    if file.rendition.pk is None:
        raise Http404
    part = get_object_or_404(file.rendition.parts.select_related("blob"), position=index)
    return stream_blob(request, part.blob, media_type=part.media_type)


def _download(request: SignedInRequest, _: Exhibit, file: Exhibited) -> HttpResponseBase:
    if (copy := file.rendition.download) is None:
        raise Http404
    return stream_blob(
        request, copy, media_type=file.rendition.media_type, download_as=file.blind.name
    )
