from collections.abc import Iterable
from itertools import chain

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_and_viewers
from grading.models import Study
from grading.results.exports import EXCEL_MARK, export_table, tables_on_offer
from grading.results.page import look_at_results


@administrators_and_viewers
@require_safe
def results(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    context = {
        "study": study,
        "tables": [] if study.state == Study.State.DRAFT else tables_on_offer(study, request.user),
        **look_at_results(study=study, actor=request.user),
    }
    return render(request, "results/results.html", context)


@administrators_and_viewers
@require_safe
def download(request: SignedInRequest, study_id: int, table: str) -> HttpResponseBase:
    study = get_object_or_404(Study, pk=study_id)
    by = request.GET.get("by", "")
    with refusals.shown_as_message(request):
        lines = export_table(study=study, table=table, by=by, actor=request.user)
        name = "-".join(filter(None, [slugify(study.name), table, by and f"by-{by}"]))
        return csv_download(name, lines)
    return redirect("results", study_id)


def csv_download(name: str, lines: Iterable[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chain([EXCEL_MARK], lines),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )
