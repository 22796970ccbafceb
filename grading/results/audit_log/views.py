from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import audit
from accounts.access import SignedInRequest, administrators_only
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
    audit.record("audit.exported", actor=request.user, **filters)
    return csv_download("audit", audit_lines(form.events()))
