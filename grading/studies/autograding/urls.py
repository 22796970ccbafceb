from django.urls import path

from grading.studies.autograding import views
from grading.studies.autograding.assessment_page import assessment_page

urlpatterns = [
    path("<int:study_id>/autograder/", views.tab, name="autograder"),
    path("<int:study_id>/autograder/estimate/", views.estimate, name="autograder-estimate"),
    path("<int:study_id>/autograder/<int:assessment_id>/", assessment_page, name="assessment"),
]
