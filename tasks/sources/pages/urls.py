from django.urls import path

from tasks.sources.pages import batches, runs, starting, systems

urlpatterns = [
    path("", systems.listing, name="systems"),
    path("new/", systems.add, name="new-system"),
    path("<int:system_id>/", systems.system_page, name="system"),
    path("<int:system_id>/copy/", systems.add, name="copy-system"),
    path("<int:system_id>/test/", systems.connection_test, name="test-system"),
    path("generate/", starting.choose, name="generate"),
    path("generate/estimate/", starting.estimate, name="estimate"),
    path("batches/<int:batch_id>/", batches.batch_page, name="batch"),
    path("runs/<int:run_id>/", runs.run_page, name="run"),
    path("runs/<int:run_id>/files/<int:file_id>/", runs.download, name="run-file"),
]
