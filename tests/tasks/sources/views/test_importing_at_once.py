"""Programs post to /sets/ and /sets/<id>/, and the import is over when the answer comes."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tasks.models import Deliverable, TaskSet
from tests import cast
from tests.cast import task, words, work_by
from tests.gdpval_layout import write_submission, write_task_set, zipped

pytestmark = pytest.mark.django_db


def upload(url, name, content, **fields):
    file = SimpleUploadedFile(name, content)
    return words(cast.administrator().post(url, {"file": file, **fields}, follow=True))


def test_a_set_and_a_submission_upload_as_zips_and_repeating_changes_nothing(tmp_path):
    tasks = zipped(write_task_set(tmp_path / "tasks", [task("a"), task("b")])).read_bytes()
    run = zipped(write_submission(tmp_path / "run", work_by("model", "a", "outside"))).read_bytes()

    assert "A set of 2 tasks" in upload("/sets/", "tasks.zip", tasks, set_name="Pilot")
    url = f"/sets/{TaskSet.objects.get().pk}/"
    shown = upload(url, "run.zip", run, system_name="model", sample=1)

    assert "Skipped 1 " in shown
    assert "expert 2 2 model 1 1" in shown
    assert "Nothing changed" in upload("/sets/", "tasks.zip", tasks, set_name="pilot")
    assert "Nothing changed" in upload(url, "run.zip", run, system_name="model", sample=1)
    assert Deliverable.objects.count() == 3


def test_a_table_that_names_no_files_needs_no_zip():
    shown = upload("/sets/", "tasks.csv", b"task_id,prompt\n007,Write a memo.\n", set_name="Pilot")
    assert "007 Write a memo." in shown


@pytest.mark.parametrize("path", ["secret-key", "../secret-key", "../../../../secret-key"])
def test_an_uploaded_table_cannot_name_a_file_on_the_server(path):
    table = f"task_id,prompt,reference_files\na,Write.,{path}\n".encode()
    assert path in upload("/sets/", "tasks.csv", table, set_name="Pilot")
    assert not TaskSet.objects.exists()


def test_a_bad_upload_names_its_cause_and_no_path_on_the_server(settings):
    shown = upload("/sets/", "tasks.zip", b"PK\x03\x04 cut short", set_name="Pilot")
    assert "zip" in shown.partition("Import a task set")[2].partition("Name of the set")[0]
    assert str(settings.BLINDGRADE_HOME) not in shown
    assert not TaskSet.objects.exists()
