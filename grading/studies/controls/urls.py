from django.urls import include, path

from grading.studies.controls import grader_views, views

_progress = [
    path("", views.progress, name="progress"),
    path("live/", views.live, name="progress-live"),
    path("pause/", views.pause, name="pause-study"),
    path("resume/", views.resume, name="resume-study"),
    path("quota/", views.set_quota, name="study-quota"),
    path("sample/", views.set_sample, name="study-sample"),
    path("release/<int:assignment_id>/", views.release, name="release-seat"),
    path("release/overdue/", views.release_overdue, name="release-overdue"),
    path("handed-back/<int:assignment_id>/", views.pair_handed_back, name="pair-handed-back"),
    path("graders/<int:grader_id>/", grader_views.grader_controls, name="grader-controls"),
]

urlpatterns = [path("<int:study_id>/progress/", include(_progress))]
