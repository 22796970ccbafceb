from django.urls import path

from grading.results import views

urlpatterns = [
    path("<int:study_id>/results/", views.results, name="results"),
    path("<int:study_id>/results/<slug:table>.csv", views.download, name="download"),
]
