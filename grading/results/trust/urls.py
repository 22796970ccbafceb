from django.urls import path

from grading.results.trust import views

urlpatterns = [
    path("", views.overview, name="results-trust"),
    path("groups/", views.by_group, name="trust-groups"),
    path("disagreements/", views.disagreements_page, name="trust-disagreements"),
    path("disagreements/<int:judgment_id>/", views.side_by_side, name="side-by-side"),
]
