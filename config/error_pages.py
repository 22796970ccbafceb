from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A failed CSRF check. A critique in the refused form is handed back, not dropped."""
    context = {"critique": request.POST.get("critique", "")}
    return render(request, "stale_form.html", context, status=403)
