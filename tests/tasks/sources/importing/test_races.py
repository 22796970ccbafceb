"""Somebody else writes between an import's plan and its transaction."""

import pytest
from django.core.files.base import ContentFile

from tasks.models import Task, TaskVersion
from tasks.sources import uploads
from tasks.sources.importing import (
    committing,
    import_deliverables,
    import_tasks,
    save_task,
    task_metadata,
)
from tests import cast
from tests.gdpval_layout import write_files

pytestmark = pytest.mark.django_db


@pytest.fixture
def table(tmp_path):
    return lambda text: write_files(tmp_path, {"t.csv": text}) / "t.csv"


@pytest.fixture
def task_set(table):
    return import_tasks(path=table("task_id,prompt,Owner\na,Go.,Jo\n"), set_name="Pilot").task_set


@pytest.fixture
def after_the_next_plan(monkeypatch):
    def arrange(act):
        make_plan = committing.make_plan

        def plan_and_act(*arguments):
            monkeypatch.setattr(committing, "make_plan", make_plan)
            plan = make_plan(*arguments)
            act()
            return plan

        monkeypatch.setattr(committing, "make_plan", plan_and_act)

    return arrange


def edit(task_set, **changes):
    save_task(task_set=task_set, task_id="a", **{"fields": {}} | changes)


def metadata():
    return task_metadata([pk := Task.objects.get().pk])[pk]


def checked(text):
    files = [ContentFile(text.encode(), name="t.csv")]
    upload = uploads.start_tasks_import(set_name="Pilot", files=files, actor=None)
    cast.run_jobs()
    return upload


def confirmed(upload):
    uploads.confirm_import(upload=upload, actor=None)
    cast.run_jobs()
    return uploads.standing_of(uploads.recent_uploads().get(pk=upload.pk))


def test_an_import_keeps_metadata_that_was_edited_meanwhile(task_set, table, after_the_next_plan):
    after_the_next_plan(lambda: edit(task_set, metadata={"Owner": "Al"}))
    import_tasks(path=table("task_id,prompt,Level\na,Go.,3\n"), set_name="Pilot")
    assert metadata() == {"Owner": "Al", "Level": "3"}


def test_a_confirmation_lapses_at_an_edit_in_its_last_moment(task_set, after_the_next_plan):
    upload = checked("task_id,prompt\na,Stop.\n")
    after_the_next_plan(lambda: edit(task_set, fields={"prompt": "Wait."}))
    standing = confirmed(upload)
    assert (standing.state, standing.set_changed) == (uploads.State.READY, True)
    assert TaskVersion.objects.latest("pk").prompt == "Wait."


def test_a_confirmation_lapses_at_an_edit_of_metadata(task_set):
    upload = checked("task_id,prompt,Owner\na,Stop.,Jo\n")
    edit(task_set, metadata={"Owner": "Al"})
    assert (confirmed(upload).set_changed, metadata()) == (True, {"Owner": "Al"})


def test_a_confirmation_outlasts_the_import_of_a_submission(task_set, table):
    upload = checked("task_id,prompt\nb,Stop.\n")
    path = table("task_id,deliverable_text\na,Done.\n")
    import_deliverables(path=path, task_set=task_set, system_name="model")
    assert confirmed(upload).state == uploads.State.DONE
