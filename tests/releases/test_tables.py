"""Folders that 94f199f imported still import, with the result that it gave."""

import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from tasks.models import RubricItem, TaskVersion
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests.gdpval_layout import write_files

pytestmark = pytest.mark.django_db

TASKS = "task_id,prompt\na,Go.\n"
RUN = "task_id,deliverable_text\na,Done.\n"
MARKDOWN = "Plan these.\n| ID | Task | Hours | File | Output |\n| 1 | Paint | 2 | | Walls |\n"


def parquet(**columns):
    content = io.BytesIO()
    table = pyarrow.table({"task_id": ["a"], "prompt": ["Go."]} | columns)
    pyarrow.parquet.write_table(table, content)
    return content.getvalue()


def workbook(*rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def imported(folder, files):
    return import_tasks(path=write_files(folder, files), set_name="Pilot")


def stored(*fields):
    return list(TaskVersion.objects.order_by("pk").values_list(*fields))


PLAIN_SETS = {
    "words under cost": {"t.csv": "task_id,prompt,cost\na,Go.,high\n"},
    "prose under rubric": {"t.csv": "task_id,prompt,rubric,hours\na,Go.,Be clear.,2-3\n"},
    "no files under attachments": {"t.csv": "task_id,prompt,attachments\na,Go.,yes\n"},
    "two aliases of a column": {"t.csv": "task_id,prompt,job,profession\na,Go.,17,Nurse\n"},
    "a remark in a heading": {"t.csv": "task_id,prompt,prompt (optional)\na,Go.,Stop.\n"},
    "a draft workbook": {"t.csv": TASKS, "t.xlsx": workbook(["task_id", "prompt"], ["a", "Old."])},
    "a table of questions": {"t.csv": TASKS, "open.csv": "task_id,question\na,Why?\n"},
    "a ragged table": {"t.csv": TASKS, "staff.csv": "id,name\n1,Doe, Jo\n"},
    "broken JSON": {"t.csv": TASKS, "settings.json": "{'debug': True}"},
    "another script": {"t.csv": TASKS, "towns.csv": "id,name\n1,東京都港区\n".encode("cp932")},
    "examples in a lone task": {
        "t.jsonl": '{"task_id":"a","prompt":"Go.","shots":[{"id":1,"question":"Why?","cost":2}]}'
    },
    "nanoseconds": {"t.parquet": parquet(at=pyarrow.array([1], pyarrow.timestamp("ns")))},
    "a date beyond Python's": {"t.parquet": parquet(on=pyarrow.array([2**30], pyarrow.date32()))},
}


@pytest.mark.parametrize("files", PLAIN_SETS.values(), ids=PLAIN_SETS)
def test_what_was_ignored_does_not_get_in_the_way_of_a_set(tmp_path, files):
    imported(tmp_path, files)
    assert stored("task__external_id", "prompt", "expert_cost") == [("a", "Go.", None)]
    assert not imported(tmp_path, files).changes_anything


PLAIN_RUNS = {
    "a log's name under file": {"r.csv": "task_id,deliverable_text,file\na,Done.,a.log\n"},
    "two aliases of a column": {"r.csv": "task_id,deliverable_text,file,files\na,Done.,,0\n"},
    "a log beside it": {"r.csv": RUN, "log.jsonl": '{"task_id": "a", "output": "exit 0"}'},
}


@pytest.mark.parametrize("files", PLAIN_RUNS.values(), ids=PLAIN_RUNS)
def test_what_was_ignored_does_not_get_in_the_way_of_a_submission(tmp_path, files):
    task_set = imported(tmp_path / "set", {"t.csv": TASKS}).task_set
    import_deliverables(
        path=write_files(tmp_path / "run", files), task_set=task_set, system_name="m"
    )
    assert list(Origin.objects.values_list("deliverable__text", "file_names")) == [("Done.", [])]


def test_a_table_inside_a_prompt_is_not_taken_for_the_table(tmp_path):
    imported(tmp_path, {"t.csv": f'task_id,prompt\na,"{MARKDOWN}"\n'})
    assert stored("task__external_id", "prompt") == [("a", MARKDOWN)]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"t.csv": 'task_id,prompt,expert_hours\n="007",Go.,2\n'}, [('="007"', 2)]),
        (
            {"t.csv": 'task_id,prompt,expert_hours\na,Go.,1.125\nb,Go.,"7,5"\n'},
            [("a", 1.125), ("b", 7.5)],
        ),
        (
            {"t.parquet": parquet(expert_hours=pyarrow.array([7.3], pyarrow.float32()))},
            [("a", 7.300000190734863)],
        ),
    ],
)
def test_cells_keep_their_values_so_that_a_repeat_makes_no_version(tmp_path, files, expected):
    imported(tmp_path, files)
    assert stored("task__external_id", "expert_hours") == expected


def test_a_rubric_keeps_the_line_ends_in_its_other_fields(tmp_path):
    rubric = [{"score": 1, "criterion": "Clear.", "note": "One\r\nTwo"}]
    row = {"task_id": "a", "prompt": "Go.", "rubric_json": rubric}
    imported(tmp_path, {"t.jsonl": json.dumps(row)})
    assert RubricItem.objects.get().details == {"note": "One\r\nTwo"}
