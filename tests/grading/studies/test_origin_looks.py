import pytest
from django.core.management import call_command

from accounts.models import AuditEvent, Role
from accounts.people import person_for
from grading.models import Study
from grading.studies.contents import contents_of
from tests import cast
from tests.cast import page, task, words

pytestmark = pytest.mark.django_db

BROKEN = {"model": [{"task_id": "a", "deliverable_files": {"a.docx": b"PK\x03\x04 cut short"}}]}


def looks(actor):
    events = AuditEvent.objects.filter(action__startswith="origins.", actor=actor).order_by("pk")
    return [event.details["page"] for event in events]


def test_only_pages_that_show_who_made_what_are_recorded_and_polling_counts_once(tmp_path):
    study, client = cast.running_study(tmp_path, [task("a")]), cast.administrator()
    for path in ("", "preparing/", "check/", "blinding/notice/", "add-system/", "lock/"):
        assert client.get(f"/studies/{study.pk}/{path}").status_code == 200
    assert looks(client.person) == []
    deliverable = contents_of(study).entries[0].deliverable_ids[0]
    for path in ("blinding/", f"blinding/{deliverable}/"):
        client.get(f"/studies/{study.pk}/{path}")
    held = cast.running_study(tmp_path, [task("a")], BROKEN, name="held")
    for path in ("", "preparing/", "preparing/"):
        client.get(f"/studies/{held.pk}/{path}")
    assert looks(client.person) == ["blinding", "as-shown", "held-files"]


def test_commands_that_show_who_made_what_are_recorded(tmp_path):
    cast.running_study(tmp_path, [task("a")], BROKEN)
    for action in ("check", "status", "blinding", "removed"):
        call_command("study", action, "study")
    assert looks(None) == ["held-files", "blinding", "removed"]


def test_a_viewer_gets_a_list_of_opened_studies_that_links_only_to_results(tmp_path):
    viewer = cast.signed_in(person_for(email="viewer@example.org", role=Role.VIEWER))
    cast.draft_study(tmp_path, [task("a")], name="unopened")
    assert "No study has opened yet" in words(viewer.get("/studies/"))
    study = cast.running_study(tmp_path, [task("a")])
    Study.objects.filter(pk=study.pk).update(is_paused=True)
    shown = page(viewer.get("/studies/")).main
    assert {link["href"] for link in shown.select("a")} == {f"/studies/{study.pk}/results/"}
    assert [badge.text for badge in shown.select(".badge")] == ["open", "paused"]
    assert "unopened" not in shown.text
