import os
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from openpyxl import Workbook

from tasks.jobs.attempts import claim_job
from tasks.jobs.workers import report_alive
from tasks.models import Task, TaskSet, TaskVersion
from tasks.sources.models import Origin, Upload
from tasks.sources.uploads import keeping
from tests import cast
from tests.cast import words
from tests.tasks.sources.views.forms import fields_of

FORM = "multipart/form-data; boundary=edge"


def checked(admin, table, *others, url="/sets/import/", **fields):
    files = [SimpleUploadedFile("table.csv", table.encode()), *others]
    here = admin.post(url, {"set_name": "Pilot", "file": files, **fields}).url
    cast.run_jobs()
    return here


def act(admin, here, action, **changes):
    answer = admin.post(here, fields_of(admin.get(here)) | {"action": action} | changes)
    cast.run_jobs()
    return words(admin.get(here) if answer.status_code == 302 else answer)


def as_a_browser_sends(files, **fields):
    """Django's client would drop the folders from the names."""
    parts = [(f'name="{name}"', value) for name, value in fields.items()]
    parts += [('name="file"; filename=""', "")]
    parts += [(f'name="folder"; filename="{path}"', text) for path, text in files.items()]
    head = "--edge\r\nContent-Disposition: form-data; "
    return "".join(f"{head}{names}\r\n\r\n{body}\r\n" for names, body in parts) + "--edge--\r\n"


def test_an_upload_waits_for_a_worker_is_listed_and_imports_when_confirmed(admin):
    table = SimpleUploadedFile("tasks.csv", b"task_id,prompt,reference_files\na,Write.,Notes.txt\n")
    files = [table, SimpleUploadedFile("Notes.txt", b"Notes.")]
    here = admin.post("/sets/import/", {"set_name": "Pilot", "file": files}).url
    waiting = admin.get(here)
    assert "No worker is running" in words(waiting)
    assert cast.page(waiting).select_one("noscript meta[http-equiv=refresh]")

    cast.run_jobs()
    assert admin.get(here, headers={"HX-Request": "true"})["HX-Refresh"] == "true"
    assert "Would add 1 task" in words(admin.get(here))
    assert "tasks.csv and 1 more file tasks for Pilot waits to be confirmed" in words(
        admin.get("/sets/")
    )
    assert not TaskSet.objects.exists()

    assert "Added 1 task" in act(admin, here, "confirm")
    assert TaskVersion.objects.get().reference_files.get().name == "Notes.txt"


def test_a_folder_keeps_its_paths_and_may_have_more_files_than_django_takes(admin):
    ids = [f"é{number}" for number in range(120)]
    rows = "".join(f"{one},Write.,{one}/Work.md\n" for one in ids)
    files = {f"set/{one}/Work.md": f"Work on {one}." for one in ids}
    files |= {"set/tasks.csv": f"task_id,prompt,deliverable_files\n{rows}", "set/.git/HEAD": "x"}

    sent = as_a_browser_sends(files, set_name="Pilot")
    here = admin.post("/sets/import/", sent, content_type=FORM).url
    cast.run_jobs()

    assert "set/ (121 files)" in act(admin, here, "confirm")
    assert Origin.objects.values("fingerprint").distinct().count() == 120


def test_columns_are_mapped_with_their_first_values_in_sight(admin):
    here = checked(admin, "Ref,Ask,Team\n007,Write a memo.,Blue\n")
    assert "Ask Write a memo." in words(admin.get(here))

    twice = act(admin, here, "check", **{"column-0": "prompt", "column-1": "prompt"})
    assert "“Ref” is read as prompt too" in twice
    mapped = act(admin, here, "check", **{"column-0": "task_id", "column-1": "prompt"})
    assert "Would add 1 task" in mapped

    assert "checked again before importing" in act(admin, here, "confirm", **{"column-2": "sector"})
    assert not Task.objects.exists()
    act(admin, here, "confirm")
    stored = TaskVersion.objects.values_list("task__external_id", "prompt", "sector").get()
    assert stored == ("007", "Write a memo.", "Blue")


def workbook(hours):
    book = Workbook()
    for sheet in ("Old", "New"):
        rows = [["Ref", "Ask", "Hours"], ["007", f"{sheet} request.", hours]]
        list(map(book.create_sheet(sheet).append, rows))
    book.save(content := BytesIO())
    return SimpleUploadedFile("Tasks.xlsx", content.getvalue())


def test_a_mended_workbook_keeps_the_sheet_and_the_columns_that_were_chosen(admin):
    first = admin.post("/sets/import/", {"set_name": "Pilot", "file": workbook("some")}).url
    cast.run_jobs()
    shown = act(admin, first, "check", sheet="New", **{"column-0": "task_id", "column-1": "prompt"})
    assert "Your choice of columns is kept." in shown

    form = admin.get(cast.page(admin.get(first)).find("a", string="Upload again")["href"])
    second = admin.post("/sets/import/", fields_of(form) | {"file": workbook(2)}).url
    cast.run_jobs()
    act(admin, second, "confirm")

    assert TaskVersion.objects.values_list("prompt", "expert_hours").get() == ("New request.", 2)
    assert "Discarded" in words(admin.get(first))


def test_a_kept_choice_of_a_column_that_is_gone_is_dropped_by_checking_again(admin):
    first = checked(admin, "Ref,prompt\n007,Write.\n")
    act(admin, first, "check", **{"column-0": "task_id"})

    second = checked(admin, "task_id,prompt\n007,Write.\n", again=Upload.objects.get().pk)

    assert "Would add 1 task" in act(admin, second, "check")


def test_a_page_says_when_the_worker_that_had_its_import_is_gone(admin):
    table = SimpleUploadedFile("tasks.csv", b"task_id,prompt\na,Write.\n")
    here = admin.post("/sets/import/", {"set_name": "Pilot", "file": table}).url
    claim_job(Upload.objects.get().job_id)
    assert "No worker is running" in words(admin.get(here))
    report_alive(name="worker")
    assert "No worker is running" not in words(admin.get(here))


@pytest.mark.parametrize(("column", "looks"), [("sector", 0), ("deliverable_text", 1)])
def test_reading_a_report_that_quotes_work_is_recorded(admin, column, looks):
    admin.get(checked(admin, f"task_id,prompt,{column}\na,Write.,Some.\n"))
    said = "read the report on an import of expert into the set “Pilot”"
    assert words(admin.get("/audit/")).count(said) == looks


def test_every_problem_is_on_a_page_and_in_the_download_with_its_row_and_column(admin):
    rows = "".join(f"t{number},Write.,gone-{number}.pdf\n" for number in range(60))
    here = checked(admin, f"task_id,prompt,Reference Files\n{rows}")

    shown = words(admin.get(here, {"page": 2}))
    assert "60 missing files" in shown
    assert "Row 61, column Reference Files “gone-59.pdf” is missing." in shown
    listed = cast.rows_of(cast.body(admin.get(f"{here}problems.csv")).decode())
    assert [(row["row"], row["column"]) for row in listed] == [
        (str(row), "Reference Files") for row in range(2, 62)
    ]
    assert "has problems" in act(admin, here, "confirm")
    assert "Discarded" in act(admin, here, "discard")


def test_a_clashing_submission_becomes_another_sample_without_a_second_upload(admin, task_set):
    table, url = "task_id,deliverable_text\nmemo,Again.\n", f"/sets/{task_set.pk}/import/"
    here = checked(admin, table, url=url, system_name="model", sample=1)
    assert "already has a different deliverable" in words(admin.get(here))

    act(admin, here, "check", sample=2)
    act(admin, here, "confirm")

    assert Origin.objects.get(sample=2).deliverable.text == "Again."
    assert "model 1 2" in words(admin.get(f"/sets/{task_set.pk}/"))


@pytest.mark.parametrize(
    ("limit", "cut", "cause"),
    [
        ("MOST_BYTES", 0, "at most 0 GB"),
        ("MOST_FILES", 0, "at most 1 files"),
        ("", 12, "cut short"),
    ],
)
def test_an_upload_that_is_too_large_or_cut_short_is_refused(admin, monkeypatch, limit, cut, cause):
    if limit:
        monkeypatch.setattr(keeping, limit, 1)
    sent = as_a_browser_sends({"a/1.txt": "One.", "a/2.txt": "Two."}, set_name="Pilot")

    answer = admin.post("/sets/import/", sent[: len(sent) - cut], content_type=FORM, follow=True)

    assert cause in words(answer)
    assert not Upload.objects.exists()


def test_an_upload_clears_what_a_killed_server_left_of_an_earlier_one(admin, settings):
    (left := settings.FILE_UPLOAD_TEMP_DIR / "left-behind").mkdir()
    os.utime(left, (0, 0))
    checked(admin, "task_id,prompt\na,Write.\n")
    assert not left.exists()


def test_an_upload_needs_the_token_of_its_form(admin):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(admin.person)
    fields = fields_of(strict.get("/sets/import/")) | {"set_name": "Pilot"}
    statuses = [
        strict.post(
            "/sets/import/", as_a_browser_sends({"a/1.txt": "One."}, **sent), content_type=FORM
        ).status_code
        for sent in ({"set_name": "Pilot"}, fields)
    ]
    assert statuses == [403, 302]


def test_a_later_import_is_offered_the_columns_that_were_chosen_before(admin):
    table = "id,prompt,Marks\na,Write.,[+1] Short\n"
    first = checked(admin, table)
    act(admin, first, "check", **{"column-2": "rubric_pretty"})
    act(admin, first, "confirm")

    second = checked(admin, table)
    assert "read the table differently: “Marks” as rubric_pretty." in words(admin.get(second))
    shown = act(admin, second, "as-before")
    assert "The set already holds all of this." in shown
    assert "differently" not in shown


def test_a_table_whose_heading_was_mended_sheds_the_mapping_and_a_total_is_explained(admin):
    first = checked(admin, "Ref,prompt\na,Write.\nTotal,\n")
    assert "holds a total or a note" in act(admin, first, "check", **{"column-0": "task_id"})
    second = checked(admin, "task_id,prompt\na,Write.\n", again=Upload.objects.get().pk)
    assert "this table has no “Ref”" in words(admin.get(second))
    assert "Would add 1 task" in act(admin, second, "as-before")
