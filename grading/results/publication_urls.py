from django.urls import path

from accounts.access import administrators_only
from grading.results.pages.publications import download, picture, release_dates

urlpatterns = [
    path("release-dates/", release_dates, name="results-release-dates"),
    path("report.html", download, {"name": "report"}, name="report"),
    path("workbook.xlsx", download, {"name": "workbook"}, name="workbook"),
    path(
        "full-workbook.xlsx",
        administrators_only(download),
        {"name": "full-workbook"},
        name="full-workbook",
    ),
    path("arena.jsonl", download, {"name": "arena"}, name="arena"),
    path("charts/<slug:chart>.svg", download, {"format": "svg"}, name="chart-svg"),
    path("charts/<slug:chart>.png", download, {"format": "png"}, name="chart-png"),
    path("charts/<slug:chart>/picture.svg", picture, name="chart-picture"),
]
