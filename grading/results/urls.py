from django.urls import path

from accounts.access import administrators_only
from grading.results import views

_download_about_people = administrators_only(views.download)

urlpatterns = [
    path("<int:study_id>/results/", views.results, name="results"),
    path("<int:study_id>/results/hours.csv", _download_about_people, {"table": "hours"}),
    path("<int:study_id>/results/audit.csv", _download_about_people, {"table": "audit"}),
    path("<int:study_id>/results/<slug:table>.csv", views.download, name="download"),
]
