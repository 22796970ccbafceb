from django.urls import path

from grading.results.adoption import views

_LOG, _STUDY = "chat-logs/<int:log_id>/", "studies/<int:study_id>/results/adoption/"

urlpatterns = [
    path("chat-logs/", views.logs_page, name="chat-logs"),
    path(_LOG, views.log_page, name="chat-log"),
    path(f"{_LOG}delete/", views.delete_page, name="delete-chat-log"),
    path(f"{_LOG}picture.svg", views.log_picture, name="chat-log-picture"),
    path(f"{_LOG}<slug:log_table>.<slug:file_format>", views.log_download, name="chat-log-file"),
    path(_STUDY, views.study_page, name="results-adoption"),
    path(f"{_STUDY}<int:log_id>/picture.svg", views.study_picture, name="adoption-picture"),
    path(f"{_STUDY}<int:log_id>.<slug:file_format>", views.study_download, name="adoption-file"),
]
