from django.urls import path

from tasks.occupations.views import coverage, picker, published

urlpatterns = [
    path("onet/search/", picker.onet_search, name="onet-search"),
    path("sets/occupations/", published.occupations_page, name="occupations"),
    path("sets/<int:set_id>/coverage/", coverage.coverage_page, name="coverage"),
    path("sets/<int:set_id>/coverage.csv", coverage.coverage_csv, name="coverage-csv"),
    path("sets/<int:set_id>/coverage/meaning/", coverage.save_meaning, name="occupation-meaning"),
    path("sets/<int:set_id>/tasks/<int:task_id>/ties/", picker.save_ties, name="task-ties"),
]
