from django.urls import path

from grading.studies.practice import views

urlpatterns = [
    path("<int:study_id>/practice/", views.practice, name="practice"),
    path("<int:study_id>/practice/<int:pair_id>/", views.feedback, name="practice-feedback"),
    path("<int:study_id>/practice/<int:pair_id>/look/", views.look, name="practice-look"),
    path("<int:study_id>/practice/<int:pair_id>/change/", views.change, name="practice-change"),
]
