import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent, Occupation
from tasks.models import Conflict
from tasks.sources.models import System
from tests import cast
from tests.cast import words


def listed(admin, task_set, **query):
    page = cast.page(admin.get(f"/sets/{task_set.pk}/", query))
    return [link.get_text() for link in page.select(".task-list a")]


def test_tasks_are_found_by_words_and_by_what_they_have(admin, task_set):
    model = System.objects.get(name="model").pk
    searches = [
        ({}, ["memo", "brief"]),
        ({"q": "LEAVE nurses"}, ["memo"]),
        ({"q": "éMILE)."}, ["brief"]),
        ({"q": "%"}, []),
        ({"sector": "Services"}, ["brief"]),
        ({"occupation": Occupation.objects.get(title=cast.NURSES).pk}, ["memo"]),
        ({"has": model}, ["memo"]),
        ({"lacks": model}, ["brief"]),
        ({"has": "references", "lacks": "versions"}, ["memo"]),
        ({"lacks": "rubric"}, ["brief"]),
        ({"lacks": "occupation"}, []),
        ({"has": "9" * 30, "q": "\0", "page": "x"}, []),
    ]
    assert [(query, listed(admin, task_set, **query)) for query, _ in searches] == searches


def test_a_longer_list_is_paged_and_takes_no_more_queries(admin, task_set, tmp_path):
    ids = [f"t{number}" for number in range(60)]
    tasks = [{"task_id": one, "occupation": one, "deliverable_text": "Done."} for one in ids]
    large = cast.import_set(tmp_path, tasks, {}, name="large")
    counts = []
    for one in (task_set, large):
        with CaptureQueriesContext(connection) as queries:
            listed(admin, one)
        counts.append(len(queries))

    assert counts[0] == counts[1]
    assert listed(admin, large, page=2) == ids[50:]


def test_a_task_shows_its_text_as_text_and_none_of_its_work(admin, memo):
    answer = admin.get(memo)
    shown = words(answer)
    for part in ("Write a <b>memo</b> on leave.", "+2 Is short. -1 Is rude.", "difficulty 3"):
        assert part in shown
    assert "work.md" not in shown
    assert not Conflict.objects.exists()

    file = admin.get(cast.page(answer).find("a", string="Policy.html")["href"])
    assert cast.body(file) == b"<script>alert(1)</script>"
    assert file["Content-Type"] == "application/octet-stream"
    assert file["Content-Disposition"] == 'attachment; filename="Policy.html"'
    assert [admin.get(memo, {"version": one}).status_code for one in ("2", "x")] == [404, 404]


def test_opening_a_deliverable_is_recorded_and_bars_the_task(admin, memo):
    page = cast.page(admin.get(f"{memo}deliverables/"))
    file = page.select(".plain-list a")[1]["href"]
    for address in (f"{memo}deliverables/", file, file.replace("files/0", "edit")):
        AuditEvent.objects.all().delete()
        Conflict.objects.all().delete()
        admin.get(address)
        assert AuditEvent.objects.get().action == "origins.task-viewed"
        assert Conflict.objects.get(person=admin.person).task.external_id == "memo"
    assert cast.body(admin.get(file)) == b"Work by model on memo."
    assert "saw who made the work for the task memo" in words(admin.get("/audit/"))


def test_a_set_and_a_submission_download_as_zips_that_change_nothing(admin, task_set):
    here = f"/sets/{task_set.pk}/"
    links = cast.page(admin.get(here)).select("a[href*='.zip']")
    targets = [
        (links[0], "/sets/import/", {"set_name": "set"}),
        (links[-1], f"{here}import/", {"system_name": "model", "sample": 1}),
    ]
    for link, url, fields in targets:
        download = admin.get(link["href"])
        assert download.streaming
        file = SimpleUploadedFile("again.zip", cast.body(download))
        upload = admin.post(url, {"file": file, **fields}).url
        cast.run_jobs()
        assert "The set already holds all of this." in words(admin.get(upload))
    assert "has no sample 2" in words(admin.get(links[-1]["href"][:-1] + "2", follow=True))


@pytest.mark.parametrize(("kind", "ids"), [("tasks", []), ("deliverables", ["memo", "brief"])])
def test_a_template_for_deliverables_lists_the_tasks_of_its_set(admin, task_set, kind, ids):
    table = admin.get(f"/sets/templates/{kind}.csv", {"set": task_set.pk}).content.decode()
    assert table.removeprefix("\ufeff").startswith("task_id,")
    assert [row["task_id"] for row in cast.rows_of(table)] == ids
