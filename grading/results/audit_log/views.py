from collections.abc import Mapping

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import audit
from accounts.access import SignedInRequest, administrators_only
from accounts.models import AuditEvent, Person
from grading.results.audit_log.entries import entries_of
from grading.results.audit_log.forms import FilterForm
from grading.results.exports.audit import audit_lines
from grading.results.views import csv_download

EVENTS_A_PAGE = 50


@administrators_only
@require_safe
def audit_log(request: SignedInRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    events = form.events().order_by("-pk")
    page = Paginator(events, EVENTS_A_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "entries": list(entries_of(page))}
    return render(request, "results/audit.html", context)


@administrators_only
@require_safe
def download(request: SignedInRequest) -> HttpResponseBase:
    form = FilterForm(request.GET)
    if not form.is_valid():
        return redirect(f"{reverse('audit')}?{request.GET.urlencode()}")
    filters = {name: value for name, value in form.cleaned_data.items() if value}
    return log_download(form.events(), filters=filters, actor=request.user)


def log_download(
    events: QuerySet[AuditEvent], *, filters: Mapping[str, object], actor: Person
) -> HttpResponseBase:
    audit.record("audit.exported", actor=actor, **filters)
    return csv_download("audit", audit_lines(events))
