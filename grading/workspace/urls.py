from django.urls import include, path

from accounts.access import graders_only
from grading.workspace import views
from grading.workspace.file_views import file_routes
from grading.workspace.views import afterwards

urlpatterns = [
    path("", views.home, name="grade"),
    path("next/", views.next_pair, name="next-pair"),
    path("", include("grading.workspace.practice.urls")),
    path("<slug:token>/", views.pair, name="pair"),
    path("<slug:token>/draft/", views.save_draft),
    path("<slug:token>/activity/", views.still_working),
    path("<slug:token>/hand-back/", views.hand_back),
    path("<slug:token>/correct/", afterwards.start_correction),
    path("<slug:token>/discard-correction/", afterwards.abandon_correction),
    path("<slug:token>/guess/", afterwards.guess),
    path("<slug:token>/", include(file_routes(graders_only, views.find_desk))),
]
