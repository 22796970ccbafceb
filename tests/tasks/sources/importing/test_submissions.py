import pytest

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from tasks.models import DeliverableFile, TaskVersion
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin, System
from tests.gdpval_layout import write_submission, write_table, write_task_set

pytestmark = pytest.mark.django_db

WORK = {"task_id": "a", "deliverable_text": "Here it is.", "deliverable_files": {"o/A.pdf": b"1"}}
OTHER_WORK = WORK | {"deliverable_files": {"o/A.pdf": b"2"}}


@pytest.fixture
def task_set(tmp_path):
    given = {"Form.txt": b"form"}
    first = {"reference_files": given, "deliverable_files": given | {"E.pdf": b"expert"}}
    tasks = [{"task_id": "a"} | first, {"task_id": "b"}, {"task_id": "007"}]
    return import_tasks(path=write_task_set(tmp_path / "set", tasks), set_name="Pilot").task_set


@pytest.fixture
def submit(task_set, tmp_path_factory):
    def submit(rows, system_name="Modèle", table="data/train.parquet", **options):
        path = write_submission(tmp_path_factory.mktemp("run"), rows, table=table)
        return import_deliverables(path=path, task_set=task_set, system_name=system_name, **options)

    return submit


def test_a_submission_attaches_to_its_tasks_and_ignores_their_columns(submit):
    report = submit([WORK | {"prompt": "Other.", "reference_files": ["../gone.pdf"]}])
    origin = Origin.objects.get(system__name="Modèle")
    assert (origin.system.kind, origin.file_names) == ("imported", ["A.pdf"])
    assert (origin.version.task.external_id, origin.deliverable.text) == ("a", "Here it is.")
    assert (TaskVersion.objects.count(), report.warnings) == (3, ())
    assert AuditEvent.objects.last().action == "deliverables.imported"


def test_rows_outside_the_set_and_rows_not_run_are_counted_and_skipped(task_set, tmp_path):
    rows = [
        {"task_id": "a", "deliverable_text": "Done.", "deliverable_files": []},
        {"task_id": "b", "deliverable_text": "", "deliverable_files": []},
        {"task_id": "z", "deliverable_text": "", "deliverable_files": ["gone.pdf"]},
    ]
    path = write_table(tmp_path / "run.csv", rows)
    report = import_deliverables(path=path, task_set=task_set, system_name="m")
    assert (report.deliverables_added, report.skipped_outside_set, report.skipped_not_run) == (
        1,
    ) * 3
    assert report.lines == (
        "Added 1 deliverable of “m” to “Pilot”.",
        "Skipped 1 row for tasks outside the set: z.",
        "Skipped 1 row with no text or files: b.",
        "The table has no row for 1 task of the set.",
    )


@pytest.mark.parametrize("table", ["run.csv", "run.jsonl"])
def test_repeating_a_submission_changes_nothing(everything_stored, submit, table):
    submit([WORK])
    before = everything_stored()
    report = submit([WORK], system_name="MODÈLE", table=table, replace=True)
    assert everything_stored() == before
    assert (report.system_name, report.deliverables_unchanged) == ("Modèle", 1)


def test_a_dry_run_stores_nothing(everything_stored, submit):
    before = everything_stored()
    assert (
        submit([WORK], dry_run=True).lines[0] == "Would add 1 deliverable of “Modèle” to “Pilot”."
    )
    assert everything_stored() == before


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_different_deliverable_is_refused_with_advice(everything_stored, submit, dry_run):
    submit([WORK])
    before = everything_stored()
    with pytest.raises(Refusal, match=r"(?s)task “a” as sample 1.*sample 2.*system name.*replace"):
        submit([OTHER_WORK, {"task_id": "b", "deliverable_text": "New."}], dry_run=dry_run)
    assert everything_stored() == before


def test_a_deliverable_that_arrives_meanwhile_is_not_overwritten(submit):
    with pytest.raises(Refusal, match="already has a different deliverable"):
        submit([WORK], progress=lambda done, total: done == total and submit([OTHER_WORK]))


def test_a_different_deliverable_can_replace_the_first_or_be_another_sample(submit):
    submit([WORK])
    assert submit([OTHER_WORK], replace=True).lines[0] == "Replaced 1 deliverable of “Modèle”: a."
    submit([WORK], sample=2)
    current = Origin.current().filter(system__name="Modèle").order_by("sample")
    assert list(current.values_list("sample", "revision")) == [(1, 2), (2, 1)]


def test_experts_work_can_come_apart(submit):
    submit([{"task_id": "b", "deliverable_text": "My memo."}], system_name="Expert")
    assert list(System.objects.values_list("name", "kind")) == [("expert", "expert")]
    assert Origin.objects.count() == 2


def test_a_submission_for_another_set_is_refused_with_the_cause(submit, tmp_path):
    import_tasks(path=write_task_set(tmp_path / "other", [{"task_id": "7"}]), set_name="Other")
    with pytest.raises(Refusal) as refusal:
        submit([{"task_id": "7", "deliverable_text": "Done."}])
    assert str(refusal.value).split("\n") == [
        "No row is for a task in “Pilot”. "
        "The table has ids like “7”, and the set has ids like “a”.",
        "The set has no task “7”, but it has “007”. Ids must match exactly.",
        "These tasks are in “Other”.",
    ]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([{"task_id": "a"}], {}, "No row for a task in “Pilot” has a deliverable"),
        ([WORK, WORK], {}, "Give each sample a table of its own"),
        ([WORK], {"sample": 0}, "sample number must be from 1"),
        ([WORK], {"system_name": " "}, "Give the system a name"),
    ],
)
def test_a_submission_that_makes_no_sense_is_refused(submit, rows, options, cause):
    with pytest.raises(Refusal, match=cause):
        submit(rows, **options)


def test_the_experts_own_files_are_noticed_but_a_returned_reference_is_not(submit):
    [warning] = submit([{"task_id": "a", "deliverable_files": {"x.pdf": b"expert"}}]).warnings
    assert warning.startswith("Files are identical to the expert's in 1 task: a.")
    assert submit([{"task_id": "a", "deliverable_files": {"f.txt": b"form"}}], "m").warnings == ()


def test_one_run_imported_as_two_samples_is_noticed(submit):
    submit([WORK])
    assert submit([WORK], sample=2).warnings == (
        "Every deliverable is identical to sample 1 of “Modèle”.",
    )


def test_an_exporters_word_for_nothing_is_noticed(submit):
    [warning] = submit([{"task_id": "a", "deliverable_text": "NULL"}]).warnings
    assert warning.startswith("The whole deliverable is a word like “NULL” for a.")


def test_only_a_short_plain_ending_is_kept_as_the_extension(submit):
    endings = {"a.docx.PDF": ".pdf", "b..pdf": ".pdf", "c.mp4 ": ".mp4", "d.7z": ".7z", "e": ""}
    endings |= {"gpt-4.1": "", "f.made by x": "", "g.averylongending": "", ".env": ""}
    submit([{"task_id": "b", "deliverable_files": dict.fromkeys(endings, b"x")}])
    files = DeliverableFile.objects.filter(deliverable__version__task__external_id="b")
    assert [file.extension for file in files] == list(endings.values())


def test_a_task_set_imported_as_a_models_work_gets_a_warning(tmp_path):
    bare = write_task_set(tmp_path / "bare", [{"task_id": "a"}])
    done = write_task_set(tmp_path / "done", [{"task_id": "a", "deliverable_files": {"a.md": "A"}}])
    task_set = import_tasks(path=bare, set_name="bare").task_set
    for system, warned in [("model", ["This table looks like a task set"]), ("expert", [])]:
        report = import_deliverables(path=done, task_set=task_set, system_name=system, dry_run=True)
        assert [warning.partition(",")[0] for warning in report.warnings] == warned
