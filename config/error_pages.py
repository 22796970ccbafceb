from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from grading.workspace.views.unsent import unsent_in


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A failed CSRF check. A grader's work in the refused form is handed back, not dropped."""
    return render(request, "stale_form.html", {"unsent": unsent_in(request)}, status=403)
