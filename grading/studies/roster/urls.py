from django.urls import path

from grading.studies.roster import views

urlpatterns = [
    path("people/<int:person_id>/", views.person_page, name="person"),
    path("people/<int:person_id>/studies/<int:study_id>/", views.occupations, name="occupations"),
    path("people/<int:person_id>/deactivate/", views.deactivate, name="deactivate"),
    path("people/<int:person_id>/erase/", views.erase, name="erase-person"),
    path("studies/<int:study_id>/graders/resend/", views.resend, name="resend-links"),
]
