from django.urls import include, path, re_path

from accounts.access import graders_only
from grading.workspace.file_views import file_routes
from grading.workspace.practice import views
from grading.workspace.practice.attempts import TOKEN_PREFIX

_routes = [
    path("", views.pair, name="practice-pair"),
    path("draft/", views.save_draft),
    path("activity/", views.still_working),
    path("hand-back/", views.skip),
    *file_routes(graders_only, views.find_desk),
]

urlpatterns = [re_path(rf"^(?P<token>{TOKEN_PREFIX}[-a-zA-Z0-9_]+)/", include(_routes))]
