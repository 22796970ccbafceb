"""An editor's form that the server could not take. It is handed back whole, to send again."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from tasks.sources.authoring.controls import NAMES, controls_in, is_text


@dataclass(frozen=True)
class UnsentTask:
    url: str
    fields: list[tuple[str, str]]
    texts: list[tuple[str, str]]
    """Each after its control's name."""
    work: str = "writing"


def unsent_task_in(request: HttpRequest) -> UnsentTask | None:
    """None unless the request is the editor's own form. It needs no database."""
    match = request.resolver_match
    if not match or match.url_name != "save-draft-task" or NAMES["prompt"] not in request.POST:
        return None
    controls = controls_in(request.POST.dict())
    return UnsentTask(
        url=reverse("save-draft-task", kwargs=match.kwargs),
        fields=[
            *((name, value) for name, value in controls.items() if not is_text(name)),
            *((name, request.POST.get(name, "")) for name in ("seen", "revision")),
        ],
        texts=[(name, value) for name, value in controls.items() if is_text(name) and value],
    )


def hand_back(
    request: HttpRequest, *, cause: str, status: int, unsent: UnsentTask | None = None
) -> HttpResponse:
    context = {
        "unsent_task": unsent or unsent_task_in(request),
        "cause": cause,
        "is_signed_out": status == 401,
    }
    return render(request, "authoring/not_saved.html", context, status=status)
