import json
import tempfile
import tracemalloc
from pathlib import Path

import pyarrow.parquet
import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from blindgrade.tables.cells import is_nothing
from tasks.models import Blob, Conflict
from tasks.sources.exporting import export_set, export_submission
from tasks.sources.importing import import_deliverables, import_tasks
from tests import cast
from tests.gdpval_layout import write_files, write_table
from tests.real_data import DATA

pytestmark = pytest.mark.django_db

TEXT = st.text("ab é\u0301😀\"'\\,;=[]+1\n\r\t\u2028\x85", max_size=12)
WORDS = TEXT.filter(lambda text: not is_nothing(text))
IDS = st.sampled_from(
    ["007", "7", "1e5", "NA", "a/b", "..", "con", "É", "é", "data", "tasks", "x y"]
)
NAMES = st.sampled_from(["a.txt", "A.txt", "2", "tasks.csv", "é; [1].pdf", ".env", "prompt.txt"])
FILES = st.lists(st.tuples(NAMES, st.sampled_from(["", "same", "task_id,prompt\n1,2"])), max_size=3)
VALUES = st.one_of(
    TEXT, st.booleans(), st.integers(), st.floats(-1e9, 1e9), st.lists(TEXT, max_size=2)
)
METADATA = st.dictionaries(st.sampled_from(["Notes", "notes", "größe", "n (2)"]), VALUES)
ITEM = st.fixed_dictionaries(
    {"score": st.sampled_from([2, -85, 0, 1.125]), "criterion": WORDS},
    optional={"rubric_item_id": TEXT, "tags": VALUES},
)
WORK = {"deliverable_text": TEXT, "deliverable_files": FILES, "metadata": METADATA}
TASK = st.fixed_dictionaries(
    {"prompt": WORDS},
    optional={
        **dict.fromkeys(["short_prompt", "sector", "occupation"], TEXT),
        **dict.fromkeys(
            ["expert_hours", "expert_cost"], st.sampled_from([0, 7, 1.25, 1.125, 1e-7])
        ),
        **{"reference_files": FILES, "rubric_json": st.lists(ITEM, max_size=2), **WORK},
    },
)
RUN = st.fixed_dictionaries(WORK | {"deliverable_text": WORDS})


def written(folder, by_id):
    rows = []
    for number, (task_id, cells) in enumerate(by_id.items()):
        row = {"task_id": task_id, **cells}
        for column in {"reference_files", "deliverable_files"} & cells.keys():
            files = {f"{column}/{number}/{n}/{f[0]}": f[1] for n, f in enumerate(cells[column])}
            write_files(folder, files)
            row[column] = list(files)
        rows.append(row.pop("metadata", {}) | row)
    return write_table(folder / "t.jsonl", rows)


def forms_of(export, folder):
    export.write_to(folder)
    folder.with_suffix(".zip").write_bytes(b"".join(export.zip_chunks()))
    return [folder, folder.with_suffix(".zip"), next(folder.glob("data/*.parquet"))]


def contents(export):
    return export.rows, {path: blob.sha256 for path, blob in export.files.items()}


@settings(max_examples=20, phases=[Phase.explicit, Phase.generate])  # shrinking takes minutes
@given(st.dictionaries(IDS, st.tuples(TASK, RUN), min_size=1, max_size=4))
@example(dict.fromkeys(["data", "tasks"], ({"prompt": "Go."}, {"deliverable_text": "Done."})))
def test_a_set_and_a_submission_import_again_unchanged(pairs):
    with tempfile.TemporaryDirectory() as name, transaction.atomic():
        folder = Path(name)
        path = written(folder / "set", {task_id: task for task_id, (task, _) in pairs.items()})
        first = import_tasks(path=path, set_name="First").task_set
        path = written(folder / "run", {task_id: run for task_id, (_, run) in pairs.items()})
        import_deliverables(path=path, task_set=first, system_name="model")
        tasks = export_set(task_set=first)
        run = export_submission(task_set=first, system_name="model")

        for path in forms_of(tasks, folder / "tasks-out"):
            report = import_tasks(path=path, set_name="First")
            assert (report.tasks_unchanged, report.changes_anything) == (len(pairs), False)
        for path in forms_of(run, folder / "run-out"):
            report = import_deliverables(path=path, task_set=first, system_name="model")
            assert (report.deliverables_unchanged, report.changes_anything) == (len(pairs), False)

        copy = import_tasks(path=folder / "tasks-out", set_name="Copy").task_set
        import_deliverables(path=folder / "run-out", task_set=copy, system_name="model")
        assert contents(export_set(task_set=copy)) == contents(tasks)
        assert contents(export_submission(task_set=copy, system_name="model")) == contents(run)
        transaction.set_rollback(True)


@pytest.fixture
def task_set(tmp_path):
    tasks = [cast.task("a", reference_files={"in.txt": "facts"}, Owner="Jo"), {"task_id": "b"}]
    return cast.import_set(tmp_path, tasks, {"model": cast.work_by("model", "a")})


def test_both_tables_of_an_export_hold_the_values_and_lead_to_the_files(task_set, tmp_path):
    export_set(task_set=task_set).write_to(out := tmp_path / "out")
    a, b = map(json.loads, (out / "tasks.jsonl").read_text().splitlines())
    assert pyarrow.parquet.read_table(out / "data").to_pylist() == [a, b | {"Owner": None}]
    assert (a["prompt"], a["occupation"], a["Owner"]) == (
        "Do the work of task a.",
        cast.NURSES,
        "Jo",
    )
    paths = a["reference_files"] + a["deliverable_files"]
    assert [(out / path).read_text() for path in paths] == ["facts", "Work by expert on a."]


@pytest.mark.real_data
def test_an_export_has_gdpvals_columns_and_types(task_set, tmp_path):
    export_set(task_set=task_set).write_to(tmp_path / "out")
    ours = pyarrow.parquet.read_table(tmp_path / "out" / "data").schema
    theirs = pyarrow.parquet.read_schema(DATA / "gdpval" / "all-220-tasks.parquet")
    assert [ours.field(name).type for name in theirs.names] == theirs.types


def test_whoever_exports_work_is_recorded_and_never_grades_it(task_set):
    actor = cast.administrator().person
    export_submission(task_set=task_set, system_name="model", actor=actor)
    assert list(Conflict.objects.values_list("person", "task__external_id")) == [(actor.pk, "a")]
    assert AuditEvent.objects.latest("pk").action == "origins.submission-exported"


@pytest.mark.parametrize(
    ("system", "sample", "cause"),
    [("modle", 1, "It has those of “expert” and “model”."), ("model", 2, "It has 1.")],
)
def test_a_submission_that_is_not_there_is_refused(task_set, system, sample, cause):
    with pytest.raises(Refusal, match=cause):
        export_submission(task_set=task_set, system_name=system, sample=sample)


def test_an_export_that_fails_leaves_its_folder_empty(task_set, tmp_path):
    default_storage.delete(Blob.objects.get(size=len("Work by expert on a.")).storage_name)
    with pytest.raises(Refusal, match="md” is missing from the data folder"):
        export_set(task_set=task_set).write_to(tmp_path / "out")
    assert list((tmp_path / "out").iterdir()) == []


def test_a_zip_is_streamed_and_no_file_is_held_whole(tmp_path):
    size = 8 * 1024**2
    task = cast.task("a", reference_files={"film.mp4": bytes(size)})
    export = export_set(task_set=cast.import_set(tmp_path, [task], {}))
    tracemalloc.start()
    try:
        assert sum(map(len, export.zip_chunks())) > size
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()
