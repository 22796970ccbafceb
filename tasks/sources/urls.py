from django.urls import path

from tasks.sources import views

urlpatterns = [
    path("", views.task_sets, name="task-sets"),
    path("<int:set_id>/", views.task_set_page, name="task-set"),
]
