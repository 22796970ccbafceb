"""Templates to fill in, and sets and submissions as zips."""

from typing import Literal, cast

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from tasks import storage
from tasks.models import TaskSet
from tasks.sources import importing
from tasks.sources.exporting import Export, export_set, export_submission
from tasks.sources.models import System
from tasks.sources.views.tasks import number_asked_for

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@administrators_only
@require_safe
def blank_table(request: SignedInRequest, kind: str, file_format: str) -> HttpResponse:
    if kind not in ("tasks", "deliverables") or file_format not in _MEDIA_TYPES:
        raise Http404
    set_id = number_asked_for(request, "set")
    content = importing.blank_table(
        cast(Literal["tasks", "deliverables"], kind),
        cast(Literal["csv", "xlsx"], file_format),
        task_set=get_object_or_404(TaskSet.listed(), pk=set_id) if set_id else None,
    )
    headers = _attached(f"{kind}.{file_format}")
    return HttpResponse(content, content_type=_MEDIA_TYPES[file_format], headers=headers)


@administrators_only
@require_safe
def whole_set(request: SignedInRequest, set_id: int) -> HttpResponseBase:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    with refusals.shown_as_message(request):
        part, is_sent = request.GET.get("part", ""), request.method == "GET"
        export = export_set(task_set=task_set, actor=request.user, part=part, is_sent=is_sent)
        return _zip(request, export)
    return redirect("task-set", set_id)


@administrators_only
@require_safe
def submission(request: SignedInRequest, set_id: int, system_id: int) -> HttpResponseBase:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    name = get_object_or_404(System, pk=system_id).name
    sample = number_asked_for(request, "sample") or 1
    with refusals.shown_as_message(request):
        export = export_submission(
            task_set=task_set,
            system_name=name,
            sample=sample,
            actor=request.user,
            part=request.GET.get("part", ""),
            is_sent=request.method == "GET",
        )
        return _zip(request, export)
    return redirect("task-set", set_id)


def _zip(request: SignedInRequest, export: Export) -> StreamingHttpResponse:
    for warning in export.warnings:  # the next page shows them
        messages.warning(request, f"{export.name}.zip: {warning}")
    chunks = storage.begun(export.zip_chunks()) if request.method == "GET" else iter(())
    headers = _attached(f"{export.name}.zip")
    return StreamingHttpResponse(chunks, content_type="application/zip", headers=headers)


def _attached(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or ""}
