"""Choosing the O*NET tasks that a task is an instance of."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import refusals
from accounts.access import SignedInRequest, administrators_and_authors, administrators_only
from accounts.models import Occupation
from tasks.models import Task, TaskSet
from tasks.occupations import finding
from tasks.occupations.tying import set_ties

_LONGEST_TEXT = 20_000


@administrators_and_authors
@require_POST
def onet_search(request: SignedInRequest) -> HttpResponse:
    """It changes nothing, and is a POST because a whole request is too long for an address."""
    words = request.POST.get("onet_words", "")[:200].strip()
    text = request.POST.get("prompt", "")[:_LONGEST_TEXT].strip()
    title = _title(request.POST.get("occupation", ""))
    found = [] if words else finding.suggest(text, occupation_title=title)
    context = {
        "words": words,
        "is_suggested": bool(found),
        "found": found or finding.search(words, occupation_title=title),
        "has_onet": finding.has_onet_tasks(),
    }
    return render(request, "occupations/picker_found.html", context)


@administrators_only
@require_POST
def save_ties(request: SignedInRequest, set_id: int, task_id: int) -> HttpResponse:
    task = get_object_or_404(Task, pk=task_id, task_set=set_id, task_set__in=TaskSet.listed())
    with refusals.shown_as_message(request):
        set_ties(task=task, numbers=request.POST.getlist("onet_tasks"), actor=request.user)
        messages.success(request, "The task’s O*NET tasks were saved.")
    return redirect("task", set_id, task_id)


def _title(given: str) -> str:
    """A form's field holds the title or, if it is a list to choose from, the occupation's id."""
    if given.isdecimal() and len(given) < 10:
        return str(Occupation.objects.filter(pk=int(given)).first() or "")
    return given
