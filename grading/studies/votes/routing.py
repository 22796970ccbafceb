"""An imported study has the addresses of any study, and pages of its own behind them."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.utils.deprecation import MiddlewareMixin

from accounts.access import View, administrators_only
from grading.models import Study
from grading.studies.votes import views

_OWN_PAGES: dict[str, Callable[..., HttpResponseBase]] = {
    "study": views.overview,
    "progress": views.overview,
    "graders": views.graders,
    "lock-study": views.lock,
}


class ImportedStudyPages(MiddlewareMixin):
    """Any other page of `grading.studies`, a future one too, says that it does not apply."""

    def process_view(
        self, request: HttpRequest, view: View, args: Any, kwargs: dict[str, Any]
    ) -> HttpResponseBase | None:
        if "study_id" not in kwargs or not view.__module__.startswith("grading.studies."):
            return None
        if not (study := Study.objects.filter(pk=kwargs["study_id"], is_imported=True).first()):
            return None
        route = request.resolver_match.url_name if request.resolver_match else None
        return administrators_only(_OWN_PAGES.get(route or "", views.not_applicable))(
            request, study
        )
