import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Barrier

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent, Person
from blindgrade.errors import Refusal
from tasks import storage
from tasks.models import Task, TaskSet, TaskVersion
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests.gdpval_layout import write_submission, write_table, write_task_set, zipped

pytestmark = pytest.mark.django_db

ITEM = {"score": 2, "criterion": "Has a total.", "rubric_item_id": "r1", "tags": ["sum"]}
BUDGET = {
    "task_id": "007",
    "sector": "Finance",
    "occupation": "Accountants",
    "prompt": "Make a budget.\r\nKeep it short.",
    "expert_hours": 7.5,
    "expert_cost": 361,
    "reference_files": {"Costs  2025.csv": "task_id,prompt\n1,2\n"},
    "rubric_json": json.dumps([ITEM]),
    "rubric_pretty": "[+1] Not used beside rubric_json.",
    "deliverable_files": {"Jo's Budget.XLSX": b"cells", "notes.by jo": b""},
}
MEMO = {"task_id": "memo", "prompt": "Write a memo."}


def run(folder, tasks, *, set_name="Pilot", **options):
    return import_tasks(path=write_task_set(folder, tasks), set_name=set_name, **options)


def refusal_of(path):
    with pytest.raises(Refusal) as refusal:
        import_tasks(path=path, set_name="Pilot")
    return str(refusal.value).split("\n")


def test_a_task_arrives_with_its_references_rubric_and_expert_deliverable(tmp_path):
    actor = Person.objects.create(email="admin@example.com", role="administrator")
    report = run(tmp_path, [BUDGET, MEMO], actor=actor)

    assert report.lines == (
        "Added 2 tasks to “Pilot”.",
        "Added 1 expert deliverable.",
        "The table has no expert deliverable for 1 task.",
    )
    (warning,) = report.warnings
    assert warning.endswith("Did you mean “Accountants and Auditors”?")
    budget, memo = report.task_set.current_versions()
    assert (budget.task.external_id, budget.prompt) == ("007", "Make a budget.\nKeep it short.")
    assert (budget.sector, budget.occupation.title) == ("Finance", "Accountants")
    assert (budget.expert_hours, budget.expert_cost, memo.occupation) == (7.5, 361, None)
    assert budget.reference_files.get().name == "Costs  2025.csv"
    assert list(
        budget.rubric_items.values_list("external_id", "score", "criterion", "details")
    ) == [("r1", 2, "Has a total.", {"tags": ["sum"]})]
    origin = Origin.objects.get()
    assert (origin.system.name, origin.system.kind, origin.sample) == ("expert", "expert", 1)
    assert origin.file_names == ["Jo's Budget.XLSX", "notes.by jo"]
    files = origin.deliverable.files.all()
    assert [(f.extension, storage.read(f.blob)) for f in files] == [(".xlsx", b"cells"), ("", b"")]
    assert list(AuditEvent.objects.values_list("action", "actor")) == [("tasks.imported", actor.pk)]


@pytest.mark.parametrize("table", ["data/train.parquet", "tasks.csv", "data/tasks.jsonl"])
def test_repeating_an_import_changes_nothing_in_any_format(tmp_path, everything_stored, table):
    run(tmp_path / "first", [BUDGET, MEMO])
    before = everything_stored()
    again = zipped(write_task_set(tmp_path / "again", [MEMO, BUDGET], table=table))
    report = import_tasks(path=again, set_name=" pILOT")
    assert everything_stored() == before
    assert (report.tasks_unchanged, report.deliverables_unchanged) == (2, 1)
    assert report.lines[-1] == "Nothing changed."


def test_fingerprints_never_change_since_they_are_stored(tmp_path):
    run(tmp_path, [BUDGET])
    assert TaskVersion.objects.get().fingerprint[:16] == "d4d663662eabf032"
    assert Task.objects.get().identity == sha256(b"007 Make a budget. Keep it short.").hexdigest()
    assert Origin.objects.get().fingerprint[:16] == "09ef9d0cf1e6f54e"


@pytest.mark.parametrize(
    "edit",
    [
        {"prompt": "Make two budgets."},
        {"sector": "Retail"},
        {"occupation": "Lawyers"},
        {"expert_hours": 0},
        {"expert_cost": None},
        {"reference_files": {"Costs  2025.csv": "other"}},
        {"rubric_json": json.dumps([ITEM | {"score": 3}])},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_a_changed_task_becomes_a_new_version_that_models_have_not_done(tmp_path, edit):
    task_set = run(tmp_path / "1", [BUDGET, MEMO]).task_set
    work = write_submission(tmp_path / "run", [{"task_id": "007", "deliverable_text": "Done."}])
    import_deliverables(path=work, task_set=task_set, system_name="model")

    report = run(tmp_path / "2", [BUDGET | edit])

    assert report.lines == (
        "Changed 1 task to a new version: 007.",
        "1 task that this table lacks is kept.",
        "Added 1 expert deliverable.",
    )
    assert "Import those of “model” again" in report.warnings[0]
    assert [version.number for version in task_set.current_versions()] == [2, 1]
    import_deliverables(path=work, task_set=task_set, system_name="model")
    assert Origin.objects.filter(version__number=2).count() == 2


def test_a_changed_expert_deliverable_becomes_the_next_revision(tmp_path):
    run(tmp_path / "1", [BUDGET])
    report = run(tmp_path / "2", [BUDGET | {"deliverable_files": {"New.pdf": b"new"}}])
    assert report.lines == ("1 task is unchanged.", "Replaced 1 expert deliverable: 007.")
    assert list(Origin.current().values_list("revision", "file_names")) == [(2, ["New.pdf"])]
    assert Origin.objects.count() == 2


def test_a_dry_run_reports_and_stores_nothing(tmp_path, everything_stored):
    before = everything_stored()
    report = run(tmp_path, [BUDGET], dry_run=True)
    assert everything_stored() == before
    assert report.lines == (
        "Would add 1 task to “Pilot”.",
        "Would add 1 expert deliverable.",
        "This was a dry run: nothing was stored.",
    )


def test_progress_rises_to_the_number_of_files(tmp_path):
    calls = []
    run(tmp_path, [BUDGET], progress=lambda done, total: calls.append((done, total)))
    assert (calls, calls[-1]) == (sorted(calls), (3, 3))


@pytest.mark.parametrize("dry_run", [True, False])
def test_progress_counts_rows_where_there_are_no_files(tmp_path, dry_run):
    calls = []
    run(tmp_path, [MEMO, {"task_id": "b"}], dry_run=dry_run, progress=lambda *at: calls.append(at))
    assert calls == [(2, 2)]


def test_every_problem_is_listed_with_its_row_and_column(tmp_path):
    rows = [
        {"task_id": "a", "prompt": " ", "expert_hours": -1},
        {"task_id": "", "prompt": "Go", "rubric_json": '[{"score": 1}]'},
        {"task_id": "a", "prompt": "Go", "reference_files": "gone.pdf"},
    ]
    assert refusal_of(write_table(tmp_path / "tmp1.upload.csv", rows))[:-1] == [
        "Row 2, prompt: It is empty.",
        "Row 2, expert_hours: It cannot be negative.",
        "Row 3, task_id: It is empty.",
        "Row 3, rubric_json: Item 1 has no criterion.",
        "Row 4, reference_files: “gone.pdf” is missing.",
        "Row 4, task_id: “a” is also in row 2. Give each task its own id.",
    ]


def test_a_long_list_of_problems_ends_in_a_count(tmp_path):
    write_table(tmp_path / "t.csv", [{"task_id": n, "prompt": ""} for n in range(25)])
    assert refusal_of(tmp_path)[19:] == [
        "t.csv, row 21, prompt: It is empty.",
        "There are 5 more problems.",
    ]


def test_a_git_lfs_pointer_refuses_the_import_and_leaves_nothing(tmp_path, everything_stored):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"
    before = everything_stored()
    write_task_set(tmp_path, [BUDGET, MEMO | {"deliverable_files": {"m.pdf": pointer}}])
    [problem] = refusal_of(tmp_path)
    assert problem.endswith("m.pdf” is a Git LFS pointer, not the file. Run “git lfs pull” first.")
    assert everything_stored() == before


def test_a_file_that_changes_during_the_import_refuses_it(tmp_path, everything_stored):
    def rewrite(done, total):
        next(tmp_path.rglob("m.txt")).write_text("second")

    with pytest.raises(Refusal, match="changed during the import"):
        run(tmp_path, [MEMO | {"deliverable_files": {"m.txt": "first"}}], progress=rewrite)
    assert not TaskSet.objects.exists()


def test_a_failure_while_saving_leaves_no_row(tmp_path, monkeypatch, everything_stored):
    before, _ = everything_stored()
    monkeypatch.setattr("accounts.audit.record", None)
    with pytest.raises(TypeError):
        run(tmp_path, [BUDGET])
    assert everything_stored()[0] == before


def test_nul_characters_are_dropped_wherever_they_are(tmp_path):
    item = {"score": 1, "criterion": "c\0", "n\0": ["\0\ud800"]}
    texts = dict.fromkeys(["task_id", "prompt", "sector", "occupation", "deliverable_text"], "a\0b")
    run(tmp_path, [texts | {"rubric_json": json.dumps([item])}])
    version = TaskVersion.objects.get()
    assert {version.task.external_id, version.prompt, version.deliverables.get().text} == {"ab"}
    assert version.rubric_items.get().details == {"n": ["\ufffd"]}


def test_a_submission_given_as_a_task_set_is_pointed_out(tmp_path):
    row = MEMO | {"deliverable_text": "Done."}
    report = import_tasks(path=write_submission(tmp_path / "1", [row]), set_name="Pilot")
    assert "looks like a model's submission" in report.warnings[0]
    lacking = write_submission(tmp_path / "2", [row | {"reference_files": ["gone.pdf"]}])
    assert "looks like a model's submission" in refusal_of(lacking)[0]


def test_a_misnamed_column_is_pointed_out(tmp_path):
    report = run(tmp_path, [MEMO | {"Ocupation": "Lawyers", "status": "done"}])
    assert report.warnings == (
        "The column “Ocupation” is kept as metadata only. If it is occupation, rename or map it.",
    )


def test_the_number_of_queries_does_not_grow_with_the_set(tmp_path):
    def queries_for(size):
        with transaction.atomic(), CaptureQueriesContext(connection) as made:
            run(tmp_path / str(size), [BUDGET | {"task_id": str(one)} for one in range(size)])
            transaction.set_rollback(True)
        return sum(not one["sql"].startswith("ANALYZE") for one in made)

    # PostgreSQL also takes two locks, and is asked which tables have grown.
    assert queries_for(2) == queries_for(60) <= 35 + 3 * (connection.vendor == "postgresql")


@pytest.mark.django_db(transaction=True)
def test_two_imports_at_once_store_the_set_once(tmp_path):
    write_task_set(tmp_path, [BUDGET, MEMO])
    together = Barrier(2, timeout=30)

    def import_as(name):
        try:
            return import_tasks(path=tmp_path, set_name=name, progress=lambda *_: together.wait())
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(import_as, ["Pilot", "pilot"]))
    assert sorted(report.tasks_added for report in reports) == [0, 2]
    assert [model.objects.count() for model in (TaskSet, Task, Origin, AuditEvent)] == [1, 2, 1, 1]
