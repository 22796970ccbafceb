from django.urls import include, path

from tasks.sources.parts import views as parts
from tasks.sources.views import downloads, editing, imports, sets, tasks, uploading

_of_a_task = [
    path("", tasks.task_page, name="task"),
    path("edit/", editing.edit_task, name="edit-task"),
    path("references/<int:reference_id>/", tasks.reference_file, name="reference-file"),
    path("deliverables/", tasks.deliverables_page, name="task-deliverables"),
    path("deliverables/new/", editing.new_deliverable, name="new-deliverable"),
    path(
        "deliverables/<int:deliverable_id>/edit/", editing.edit_deliverable, name="edit-deliverable"
    ),
    path(
        "deliverables/<int:deliverable_id>/files/<int:index>/",
        tasks.deliverable_file,
        name="deliverable-file",
    ),
]

urlpatterns = [
    path("", sets.task_sets, name="task-sets"),
    path("new/", sets.new_set, name="new-set"),
    path("import/", uploading.upload_tasks, name="upload-tasks"),
    path("templates/<slug:kind>.<slug:file_format>", downloads.blank_table, name="blank-table"),
    path("imports/", imports.imports, name="imports"),
    path("imports/<int:upload_id>/", imports.import_page, name="import"),
    path("imports/<int:upload_id>/problems.csv", imports.problems_csv, name="import-problems"),
    path("<int:set_id>/", sets.task_set_page, name="task-set"),
    path("<int:set_id>/import/", uploading.upload_deliverables, name="upload-deliverables"),
    path("<int:set_id>/parts/", parts.parts_page, name="set-parts"),
    path("<int:set_id>/parts/move/", parts.move, name="move-tasks"),
    path("<int:set_id>/parts/take-back/", parts.take_back, name="take-back-export"),
    path("<int:set_id>/set.zip", downloads.whole_set, name="set-download"),
    path(
        "<int:set_id>/submissions/<int:system_id>.zip",
        downloads.submission,
        name="submission-download",
    ),
    path("<int:set_id>/tasks/new/", editing.new_task, name="new-task"),
    path("<int:set_id>/tasks/<int:task_id>/", include(_of_a_task)),
]
