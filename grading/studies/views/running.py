from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from grading.models import Seat, Study
from grading.studies import deciding, opening
from grading.studies.contents import contents_of
from grading.studies.overview import overview_of, preparing_of
from tasks.models import TaskSet


@administrators_only
@require_safe
def studies(request: SignedInRequest) -> HttpResponse:
    wanted, judged = Q(seats__is_withdrawn=False), Q(seats__state=Seat.State.FILLED)
    rows = Study.objects.select_related("task_set").annotate(
        wanted=Count("seats", filter=wanted),
        filled=Count("seats", filter=wanted & judged),
        judged=Count("seats", filter=judged),
    )
    context = {"studies": rows.order_by("-created_at"), "has_sets": TaskSet.objects.exists()}
    return render(request, "studies/list.html", context)


@administrators_only
@require_safe
def study_page(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    overview = overview_of(study)
    context = {
        "study": study,
        "overview": overview,
        "preparing": overview.preparing,
        "blinding": overview.blinding,
    }
    return render(request, "studies/study.html", context)


@administrators_only
@require_safe
def preparing(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    context = {"study": study, "preparing": preparing_of(contents_of(study))}
    return render(request, "studies/preparing.html", context)


@administrators_only
@require_POST
def prepare(request: SignedInRequest, study_id: int) -> HttpResponse:
    opening.prepare_study(study=get_object_or_404(Study, pk=study_id))
    return redirect("study", study_id)


@administrators_only
@require_POST
def open_study(request: SignedInRequest, study_id: int) -> HttpResponse:
    with refusals.shown_as_message(request):
        opening.open_study(study=get_object_or_404(Study, pk=study_id), actor=request.user)
        messages.success(request, "The study is open. Its graders can begin.")
    return redirect("study", study_id)


@administrators_only
def lock_study(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if request.method != "POST":
        return render(
            request, "studies/lock.html", {"study": study, "overview": overview_of(study)}
        )
    with refusals.shown_as_message(request):
        opening.lock_study(study=study, actor=request.user)
        messages.success(request, "The study is locked, and its results are final.")
    return redirect("study", study_id)


@administrators_only
@require_POST
def decide(request: SignedInRequest, study_id: int, file_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    try:
        choice = deciding.Choice(request.POST.get("choice", ""))
    except ValueError:
        raise Http404 from None
    with refusals.shown_as_message(request):
        deciding.decide(study=study, file_id=file_id, choice=choice, actor=request.user)
        return redirect(reverse("study", args=[study_id]) + "#files")
    return redirect("study", study_id)
