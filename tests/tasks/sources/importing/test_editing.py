import io
import json

import pytest

from grading.models import Judgment
from tasks import storage
from tasks.models import TaskVersion
from tasks.sources.importing import (
    ImportRefused,
    import_tasks,
    rubric_text,
    save_deliverable,
    save_task,
)
from tasks.sources.models import Origin
from tests import cast
from tests.gdpval_layout import write_task_set
from tests.judging import text_study

pytestmark = pytest.mark.django_db

RUBRIC = [
    {"score": 2, "criterion": "Has a total.\n[+1] of it", "rubric_item_id": "r1", "tags": ["sum"]},
    {"score": -1, "criterion": "Is late.", "rubric_item_id": "r2"},
]


@pytest.fixture
def task_set(tmp_path):
    task = cast.task("a", rubric_json=json.dumps(RUBRIC), reference_files={"in.txt": "facts"})
    return cast.import_set(tmp_path, [task], {"model": cast.work_by("model", "a")})


def test_a_changed_task_leaves_earlier_judgments_and_open_pairs_alone(tmp_path):
    study = text_study(tmp_path, "a", "b")
    client = cast.grader(study)
    cast.grade(client, cast.next_pair(client))
    judgments, exported = list(Judgment.objects.values()), cast.download(study, "judgments")

    tasks = [{"task_id": one, "prompt": "A new request."} for one in "ab"]
    path = write_task_set(tmp_path / "again", tasks)
    assert import_tasks(path=path, set_name=study.task_set.name).tasks_changed == 2

    assert list(Judgment.objects.values()) == judgments
    assert cast.download(study, "judgments") == exported
    assert "Do the work of task" in cast.words(client.get(cast.next_pair(client)))


def test_saving_a_task_as_it_is_shown_changes_nothing(task_set):
    version = TaskVersion.objects.get()
    fields = {"prompt": version.prompt, "rubric_pretty": rubric_text(version).replace("\n", "\r\n")}
    saved = save_task(task_set=task_set, task_id="a", fields=fields, expected_version=1)
    assert (saved.version, saved.report.changes_anything) == (version, False)


def test_an_edit_keeps_the_rest_and_takes_only_the_experts_work_along(task_set):
    fields = {"rubric_pretty": "[-3] Is late.\n[+1] Is short."}
    version = save_task(task_set=task_set, task_id="a", fields=fields).version
    assert (version.number, version.reference_files.get().name) == (2, "in.txt")
    assert list(version.rubric_items.values_list("score", "external_id")) == [(-3, "r2"), (1, "")]
    assert Origin.objects.get(version=version).system.name == "expert"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"expected_version": 0}, "already has a task “a”"),
        ({"expected_version": 2}, "was changed while you edited it"),
        ({"fields": {"expert_hours": "long"}}, "expert_hours: “long” is not a number"),
        ({"fields": {"colour": "red"}}, "no field “colour”"),
        ({"task_id": " "}, "task_id: It is empty"),
    ],
)
def test_a_faulty_edit_is_refused(task_set, options, cause):
    edit = {"task_id": "a", "fields": {"prompt": "New."}} | options
    with pytest.raises(ImportRefused, match=cause):
        save_task(task_set=task_set, **edit)
    assert TaskVersion.objects.count() == 1


def test_a_deliverable_is_replaced_only_by_choice(task_set):
    files = [("C:\\out\\New.txt", storage.store(io.BytesIO(b"new")))]
    edit = {"task_set": task_set, "task_id": "a", "system_name": "Model", "files": files}
    with pytest.raises(ImportRefused, match="already has a different deliverable"):
        save_deliverable(**edit)
    origin = save_deliverable(**edit, replace=True).origin
    assert (origin.system.name, origin.revision, origin.file_names) == ("model", 2, ["New.txt"])
