from itertools import chain

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from accounts import audit, refusals
from accounts.access import SignedInRequest, administrators_only
from grading.models import Study
from grading.results.exports import EXCEL_MARK, export_table
from grading.results.grades import grades_in
from grading.results.win_rates import GROUPINGS, records_of
from grading.studies.contents import contents_of


@administrators_only
@require_safe
def results(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    contents = contents_of(study)
    grades = list(grades_in(study, contents.lineup))
    if grades:
        audit.record("results.viewed", actor=request.user, study=study.pk)
    records = records_of(contents, grades)
    context = {
        "study": study,
        "baseline": contents.lineup.baseline.name,
        "grades": len(grades),
        "records": records,
        "with_excluded": [row for row in records if row.excluded.grades],
        "single_grader": [
            row.system
            for row in records
            if row.rates.win.tasks > 1 and not row.rates.win.allows_for_graders
        ],
        "groupings": {
            by: sorted(
                (row for row in records_of(contents, grades, by=by) if row.graders),
                key=lambda row: row.group.casefold(),
            )
            for by in GROUPINGS
        },
    }
    return render(request, "results/results.html", context)


@administrators_only
@require_safe
def download(request: SignedInRequest, study_id: int, table: str) -> HttpResponseBase:
    study = get_object_or_404(Study, pk=study_id)
    by = request.GET.get("by", "")
    with refusals.shown_as_message(request):
        lines = export_table(study=study, table=table, by=by, actor=request.user)
        name = "-".join(filter(None, [slugify(study.name), table, by and f"by-{by}"]))
        return StreamingHttpResponse(
            chain([EXCEL_MARK], lines),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
        )
    return redirect("results", study_id)
