from django.urls import include, path

urlpatterns = [
    path("", include("config.health")),
    path("", include("accounts.urls")),
    path("", include("grading.studies.roster.urls")),
    path("sets/", include("tasks.sources.urls")),
    path("systems/", include("tasks.sources.pages.urls")),
    path("studies/", include("grading.studies.urls")),
    path("studies/", include("grading.results.urls")),
    path("audit/", include("grading.results.audit_log.urls")),
    path("grade/", include("grading.workspace.urls")),
]
