"""Which column is which, and what becomes of the others."""

import pytest

from accounts.models import Occupation
from tasks.models import Task, TaskSet, TaskVersion
from tasks.sources.importing import (
    ImportRefused,
    ImportReport,
    blank_table,
    deliverable_metadata,
    import_deliverables,
    import_tasks,
    task_metadata,
)
from tasks.sources.models import Origin
from tests import cast
from tests.gdpval_layout import write_files, write_table
from tests.generation import generated, model_system
from tests.grading.workspace.test_blinding import crawl
from tests.judging import judge_at, judged, text_study, texts_by
from tests.model_server import ModelServer, answer, say

pytestmark = pytest.mark.django_db


@pytest.fixture
def tasks(tmp_path):
    def run(table, **options):
        path = write_files(tmp_path, {"t.csv": table}) / "t.csv"
        return import_tasks(path=path, set_name="Pilot", **options)

    return run


def metadata():
    return list(task_metadata(list(Task.objects.values_list("pk", flat=True))).values())


def test_only_an_id_and_a_prompt_are_needed_and_ids_stay_as_typed(tasks):
    assert tasks("ID;Prompt\n007;Go.\n7;Go.\n1e5;Go.\nNA;Go.\n").warnings == ()
    ids = Task.objects.order_by("pk").values_list("external_id", flat=True)
    assert list(ids) == ["007", "7", "1e5", "NA"]


def test_unknown_columns_are_kept_and_editing_them_makes_no_version(tasks):
    tasks("task_id,prompt,Owner,Code,Status\na,Go.,Jo,007,NA\n")
    assert metadata() == [{"Owner": "Jo", "Code": "007", "Status": "NA"}]
    report = tasks("task_id,prompt,Owner,Status\na,Go.,Al,\n")
    assert metadata() == [{"Owner": "Al", "Code": "007"}]
    assert (report.metadata_updated, TaskVersion.objects.count()) == (1, 1)
    tasks("task_id,prompt\na,Stop.\n")
    assert metadata() == [{"Owner": "Al", "Code": "007"}]


def test_metadata_is_the_same_from_any_format(tmp_path):
    rows = [{"task_id": "a", "prompt": "Go.", "level": 3, "weight": 0.5, "tags": ["x", "y"]}]
    reports = [
        import_tasks(path=write_table(tmp_path / name, rows), set_name="Pilot")
        for name in ("t.parquet", "t.jsonl", "t.csv")
    ]
    assert [report.changes_anything for report in reports] == [True, False, False]
    assert metadata() == [{"level": 3, "weight": 0.5, "tags": ["x", "y"]}]


def test_a_submission_keeps_its_own_columns_and_not_its_tasks(tasks, tmp_path):
    task_set = tasks("task_id,prompt\na,Go.\n").task_set
    path = write_files(tmp_path, {"r.csv": "id,prompt,Response,Seconds\na,Other.,Done.,12\n"})
    import_deliverables(path=path / "r.csv", task_set=task_set, system_name="model")
    origin = Origin.objects.get()
    assert origin.deliverable.text == "Done."
    assert list(deliverable_metadata([origin.deliverable_id]).values()) == [{"Seconds": "12"}]


def test_metadata_reaches_no_grader_judge_or_generating_model(tmp_path):
    work = {"new": [row | {"Zqmaker": "Zqnew"} for row in texts_by("new", "a")]}
    study = text_study(tmp_path, "a", work=work, columns={"Zqanswer": "Zq42"})
    assert metadata() == [{"Zqanswer": "Zq42"}]
    client = cast.grader(study)
    pages = crawl(client, "/grade/") | crawl(client, cast.next_pair(client))
    with ModelServer([say("Made here.")]) as server:
        generated(study.task_set, model_system(server))
        server.script = [answer({"critique": "It is clearer.", "verdict": "A"})]
        judged(study, judge_at(server))
    assert len(server.requests) == 3
    received = repr(pages) + "".join(request.text for request in server.requests)
    assert received.count("Do the work of task a.") >= 4
    assert "Zq" not in received.replace(cast.assignment_at(cast.next_pair(client)).token, "")


def test_a_set_from_before_aliases_and_metadata_reads_its_table_as_it_did_then(tasks):
    tasks("task_id,prompt\na,Go.\n")
    TaskSet.objects.update(reads_aliases=False)
    table = "task_id,prompt,Hours\na,Go.,3\n"
    assert (tasks(table).changes_anything, metadata()) == (False, [])
    assert tasks(table, mapping={"Hours": ""}).metadata_updated == 1
    assert tasks(table.replace("3", "4")).metadata_updated == 1
    assert tasks(table, mapping={"Hours": "expert_hours"}).tasks_changed == 1


def test_an_alias_that_cannot_be_read_is_metadata_unless_the_set_has_that_column(tasks):
    report = tasks("task_id,prompt,Cost,Hours\na,Go.,high,3\n")
    assert report.warnings[0].startswith("The column “Cost” is not imported as expert_cost")
    assert (metadata(), TaskVersion.objects.get().expert_hours) == ([{"Cost": "high"}], 3)
    for table, mapping in [
        ("task_id,prompt,Hours\na,Go.,3h\n", {}),
        ("task_id,prompt,Cost\nb,Go.,high\n", {"Cost": "expert_cost"}),
        ("id,prompt,Cost\nb,Go.,high\n", {}),
    ]:
        with pytest.raises(ImportRefused, match="is not a number"):
            tasks(table, mapping=mapping)


def test_a_refusal_carries_the_headings_to_map_and_survives_as_json(tasks):
    with pytest.raises(ImportRefused) as refusal:
        tasks("task_id,Wording\na,Go.\n", dry_run=True)
    report = refusal.value.report
    assert [one[:3] for one in report.headings] == [
        ("task_id", "task_id", "a"),
        ("Wording", "", "Go."),
    ]
    assert report.missing_columns == ("prompt",)
    assert ImportReport.from_json(report.as_json()) == report


def test_occupations_match_in_any_case_and_a_near_miss_gets_a_suggestion(tasks):
    titles = ["Registered Nurses", "REGISTERED  nurses", "Registred Nurse", "Lawyers"]
    rows = "".join(f"{number},Go.,{title}\n" for number, title in enumerate(titles))
    assert tasks(f"task_id,prompt,occupation\n{rows}").warnings == (
        "The occupation “Registred Nurse”, of 1 task, is a new one. "
        "Did you mean “Registered Nurses”?",
    )
    assert Occupation.objects.count() == 3
    assert tasks("task_id,prompt,occupation\n3,Go.,lawyers\n").tasks_unchanged == 1


def test_a_row_with_a_problem_still_gets_its_suggestion(tasks):
    tasks("task_id,prompt,occupation\na,Go.,Lawyers\n")
    with pytest.raises(ImportRefused) as refusal:
        tasks("task_id,prompt,occupation\nb,,Laywers\n", dry_run=True)
    assert refusal.value.report.warnings[0].endswith("Did you mean “Lawyers”?")


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_a_template_has_only_columns_that_are_read(tmp_path, file_format):
    path = write_files(tmp_path, {"blank": blank_table("tasks", file_format)}) / "blank"
    with pytest.raises(ImportRefused, match="The table has no rows") as refusal:
        import_tasks(path=path, set_name="Pilot")
    assert all(one.heading == one.column for one in refusal.value.report.headings)
    assert len(refusal.value.report.headings) == 11
