from django.urls import path

from grading.results.audit_log import views

urlpatterns = [
    path("", views.audit_log, name="audit"),
    path("log.csv", views.download, name="download-audit"),
]
