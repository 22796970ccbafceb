from collections.abc import Iterable
from itertools import chain

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_and_viewers
from grading.results.exports import export_sheet
from grading.results.exports.formats import FORMATS
from grading.results.pages.frame import results_asked_for
from grading.results.pages.rates import overall as results

__all__ = ["csv_download", "download", "results"]


@administrators_and_viewers
@require_safe
def download(
    request: SignedInRequest, study_id: int, table: str, format: str = "csv"
) -> HttpResponseBase:
    asked, by = results_asked_for(request, study_id), request.GET.get("by", "")
    with refusals.shown_as_message(request):
        sheet = export_sheet(asked, table=table, by=by, actor=request.user)
        parts = [slugify(asked.study.name), table, by and f"by-{by}"]
        name = "-".join(filter(None, [*parts, "automated" if asked.automated else ""]))
        return _attachment(name, FORMATS[format].lines(sheet), format)
    return redirect("results", study_id)


def csv_download(name: str, lines: Iterable[str]) -> StreamingHttpResponse:
    return _attachment(name, lines, "csv")


def _attachment(name: str, lines: Iterable[str], format: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        chain([FORMATS[format].file_starts_with], lines),
        content_type=FORMATS[format].content_type,
        headers={"Content-Disposition": f'attachment; filename="{name}.{format}"'},
    )
