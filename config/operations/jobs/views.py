from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.access import SignedInRequest, administrators_only
from accounts.refusals import require_valid, shown_as_message
from blindgrade.tables.problems import counted
from config.operations.jobs import retrying
from config.operations.jobs.counts import job_counts
from config.operations.jobs.purposes import label_of, purposes_of
from tasks.jobs.workers import workers_up
from tasks.models import Job, Lane, Worker
from tasks.sources.origins import record_look_at_jobs

JOBS_A_PAGE = 50
STATES = [Job.State(one) for one in ("waiting", "queued", "running", "paused", "failed", "done")]


def _kinds() -> list[tuple[str, str]]:
    return [("", "Every kind"), *((kind, label_of(kind)) for kind in settings.JOB_HANDLERS)]


class FilterForm(forms.Form):
    state = forms.ChoiceField(
        choices=[("", "Every state"), *((one.value, one.label) for one in STATES)], required=False
    )
    lane = forms.ChoiceField(choices=[("", "Both lanes"), *Lane.choices], required=False)
    kind = forms.ChoiceField(choices=_kinds, required=False)

    def jobs(self) -> QuerySet[Job]:
        if not self.is_valid():
            return Job.objects.none()
        return Job.objects.filter(**{name: one for name, one in self.cleaned_data.items() if one})


@administrators_only
@require_safe
def jobs_page(request: SignedInRequest) -> HttpResponse:
    form, before = FilterForm(request.GET), request.GET.get("before", "")
    jobs = form.jobs().order_by("-pk")
    # By id and not by page number, since jobs come and go while someone reads.
    is_later_page = before.isdecimal() and len(before) < 19
    found = list((jobs.filter(pk__lt=int(before)) if is_later_page else jobs)[: JOBS_A_PAGE + 1])
    shown = found[:JOBS_A_PAGE]
    record_look_at_jobs(jobs=shown, actor=request.user)
    purposes, counts = purposes_of(shown), job_counts()
    context = {
        "form": form,
        "states": STATES,
        "lanes": [_lane(lane, counts) for lane in Lane],
        "rows": [(job, label_of(job.kind), purposes.get(job.pk)) for job in shown],
        "failed": jobs.filter(state=Job.State.FAILED).count(),
        "is_later_page": is_later_page,
        "older": shown[-1].pk if len(found) > len(shown) else None,
    }
    return render(request, "operations/jobs.html", context)


def _lane(lane: Lane, counts: dict[tuple[str, str], int]) -> dict[str, Any]:
    up = set(workers_up(lane).values_list("pk", flat=True))
    workers = Worker.objects.filter(lane=lane).order_by("name")
    return {
        "lane": lane,
        "counts": [(state, counts[lane, state]) for state in STATES],
        "workers": [(one.name.removesuffix(f":{lane}"), one, one.pk in up) for one in workers],
        "is_stalled": not up and counts[lane, Job.State.QUEUED] + counts[lane, Job.State.RUNNING],
    }


@administrators_only
@require_POST
def retry_one(request: SignedInRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id)
    with shown_as_message(request):
        retrying.retry_job(job=job, actor=request.user)
        messages.success(request, f"Job {job.pk} is being tried again.")
    return _back(request)


@administrators_only
@require_POST
def retry_all(request: SignedInRequest) -> HttpResponse:
    with shown_as_message(request):
        require_valid(form := FilterForm(request.GET))
        result = retrying.retry_failed(jobs=form.jobs(), actor=request.user)
        if result.retried or not result.left:
            messages.success(request, f"Retried {counted(result.retried, 'failed job')}.")
        for cause, count in result.left.items():
            messages.warning(request, f"{counted(count, 'job')} not retried. {cause}")
    return _back(request)


def _back(request: SignedInRequest) -> HttpResponse:
    return redirect(f"{reverse('jobs')}?{request.GET.urlencode()}".removesuffix("?"))


urlpatterns = [
    path("", jobs_page, name="jobs"),
    path("retry/", retry_all, name="retry-jobs"),
    path("<int:job_id>/retry/", retry_one, name="retry-job"),
]
