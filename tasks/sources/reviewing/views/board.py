"""The administrator's board, and one task's history."""

from itertools import chain

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts import audit
from accounts.access import SignedInRequest, administrators_only
from accounts.models import AuditEvent, Person
from accounts.refusals import require_valid, shown_as_message
from tasks.models import TaskSet
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.sightings import record_sighting
from tasks.sources.reviewing import board, handing_in, holds, procedures
from tasks.sources.reviewing.cases import case_of, cases_in
from tasks.sources.reviewing.history import history_of, steps_of
from tasks.sources.reviewing.models import Round
from tasks.sources.reviewing.studies import studies
from tasks.sources.reviewing.table import export_reviews
from tasks.sources.reviewing.unsent import LONGEST_COMMENT
from tasks.sources.reviewing.views.comparing import comparison, number_in
from tasks.sources.reviewing.views.forms import TargetForm
from tasks.sources.reviewing.withdrawing import withdraw

ROWS_A_PAGE = 50
_HOLDING = {
    "review.taken": "took it",
    "review.handed-back": "left it to another reviewer",
    "review.released": "released it",
    "review.recalled": "gave it back to its author",
    "review.withdrawn": "withdrew it from the set",
}


@administrators_only
@require_safe
def board_page(request: SignedInRequest, set_id: int) -> HttpResponse:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    tallies, cases = board.tallies_of(task_set), cases_in([set_id])
    stuck = [case.round.draft_id for case in cases if case.why_stuck]
    counts, show = board.counts_by_state(set_id), request.GET.get("show", "")
    drafts = board.drafts_of(set_id)
    if show == "stuck":
        drafts = drafts.filter(pk__in=stuck)
    elif show in counts:
        drafts = drafts.filter(state=show)
    page = Paginator(drafts, ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "task_set": task_set,
        "page": page,
        "here": request.GET,
        "rows": board.rows_of(set_id, page),
        "show": show,
        "total": sum(counts.values()),
        "states": [(state, label, counts[state]) for state, label in Draft.State.choices],
        "stuck": len(stuck),
        "tallies": tallies,
        "target_form": TargetForm(),
        "procedure": procedures.procedure_of(set_id),
    }
    return render(request, "reviewing/board.html", context)


@administrators_only
@require_POST
def set_target(request: SignedInRequest, set_id: int) -> HttpResponse:
    get_object_or_404(TaskSet.listed(), pk=set_id)
    form = TargetForm(request.POST)
    with shown_as_message(request):
        require_valid(form)
        procedures.set_target(set_id=set_id, actor=request.user, **form.cleaned_data)
        messages.success(request, "The target is saved.")
    return redirect("review-board", set_id)


@administrators_only
@require_safe
def download(request: SignedInRequest, set_id: int) -> HttpResponseBase:
    get_object_or_404(TaskSet.listed(), pk=set_id)
    return reviews_download(set_id, request.user)


def reviews_download(set_id: int, actor: Person) -> HttpResponseBase:
    return StreamingHttpResponse(
        chain(["\ufeff"], export_reviews(set_id=set_id, actor=actor)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="reviews.csv"'},
    )


@administrators_only
def history_page(request: SignedInRequest, set_id: int, draft_id: int) -> HttpResponse:
    """A POST gives the task back to its author, or withdraws it."""
    draft = get_object_or_404(Draft, pk=draft_id, task_set=set_id)
    comment, is_withdrawing = request.POST.get("comment", ""), "withdraw" in request.POST
    if request.method == "POST":
        with shown_as_message(request):
            if is_withdrawing:
                also = "from_open_studies" in request.POST
                withdraw(draft=draft, comment=comment, actor=request.user, from_open_studies=also)
            else:
                handing_in.recall(draft=draft, comment=comment, actor=request.user)
            left = "out of the set, and " if is_withdrawing else ""
            messages.success(request, f"The task is {left}back with its author.")
            return redirect("review-history", set_id, draft_id)
    rounds = Round.objects.filter(draft=draft)
    round = rounds.filter(number=number_in(request.GET.get("round")) or 0).first() or rounds.last()
    if round:
        record_sighting(person=request.user, draft=draft)
        audit.record_look(
            "origins.review-viewed", actor=request.user, task_set=set_id, draft=draft.pk
        )
    case = case_of(set_id=set_id, draft_id=draft.pk)
    events = AuditEvent.objects.filter(action__in=_HOLDING, details__draft=draft.pk)
    context = {
        "task_set": draft.task_set,
        "draft": draft,
        "case": case,
        "steps": steps_of(case) if case else (),
        "round": round,
        "comparison": round and comparison(request, round, since=round.number - 1),
        "chapters": history_of(draft, in_full=True),
        "events": [
            (event, _HOLDING[event.action])
            for event in events.select_related("actor").order_by("-pk")
        ],
        "comment": comment,
        "is_withdrawing": is_withdrawing,
        "open_studies": studies().open_on([draft.task.identity]) if draft.task else [],
        "longest": LONGEST_COMMENT,
    }
    return render(request, "reviewing/history.html", context)


@administrators_only
@require_POST
def release(request: SignedInRequest, set_id: int, draft_id: int) -> HttpResponse:
    draft = get_object_or_404(Draft, pk=draft_id, task_set=set_id)
    with shown_as_message(request):
        holder_id = number_in(request.POST.get("holder"))
        holds.release(draft=draft, actor=request.user, holder_id=holder_id)
        messages.success(request, "The task is released. The reviewer keeps what they typed.")
    return redirect("review-board", set_id)
