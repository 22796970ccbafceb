import pyarrow.parquet
import pytest

from blindgrade.errors import Refusal
from tasks.models import RubricItem
from tasks.sources.importing import import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests.gdpval_layout import write_table
from tests.real_data import DATA

pytestmark = [pytest.mark.real_data, pytest.mark.django_db]
GDPVAL = DATA / "gdpval"


def versions_done_by(system):
    return set(Origin.current().filter(system__name=system).values_list("version", flat=True))


def test_the_published_runs_meet_the_experts_on_the_known_tasks():
    report = import_tasks(path=GDPVAL / "with-experts", set_name="gdpval")
    assert (report.tasks_added, report.deliverables_added, report.warnings) == (62, 46, ())
    shared = {}
    for run in (GDPVAL / "runs").iterdir():
        if run.name != "csv-submission":
            import_deliverables(path=run, task_set=report.task_set, system_name=run.name)
            shared[run.name] = len(versions_done_by(run.name) & versions_done_by("expert"))
    assert shared == {
        "gemini-3.1-pro-preview": 43,
        "qwen3-max": 38,
        "glm-4.7": 32,
        "claude-sonnet-4.6": 2,
    }


def test_a_version_1_set_takes_a_csv_submission_with_a_flat_layout():
    report = import_tasks(path=GDPVAL / "without-experts", set_name="gdpval")
    assert (report.tasks_added, report.deliverables_added) == (133, 0)
    run = GDPVAL / "runs" / "csv-submission"
    import_deliverables(path=run, task_set=report.task_set, system_name="model")
    assert Origin.objects.get().file_names == ["19403010-3e5c-494e-a6d3-13594e99f6af_output.xlsx"]


def test_a_run_given_as_a_task_set_is_recognised():
    with pytest.raises(Refusal, match="looks like a model's submission"):
        import_tasks(path=GDPVAL / "runs" / "glm-4.7", set_name="gdpval")


def test_every_published_rubric_item_is_read_alike_from_every_format(tmp_path):
    columns = ["task_id", "sector", "occupation", "prompt", "rubric_pretty", "rubric_json"]
    rows = pyarrow.parquet.read_table(GDPVAL / "all-220-tasks.parquet", columns=columns).to_pylist()
    reports = [
        import_tasks(path=write_table(tmp_path / name, rows), set_name="all")
        for name in ("tasks.parquet", "tasks.csv", "tasks.jsonl")
    ]
    assert [(r.tasks_added, r.tasks_unchanged) for r in reports] == [(220, 0), (0, 220), (0, 220)]
    items = RubricItem.objects
    assert items.count() == 10_453
    assert items.filter(score__lt=0).count() == 94
    assert items.filter(criterion__contains="\n").count() == 19
    assert reports[0].warnings == ()  # no two of the 44 occupations pass for a slip

    pretty = write_table(tmp_path / "pretty.parquet", [row | {"rubric_json": ""} for row in rows])
    import_tasks(path=pretty, set_name="pretty")
    by_json, by_pretty = (
        list(
            items.filter(version__task__task_set__name=name)
            .order_by("pk")
            .values_list("version__task__external_id", "score", "criterion")
        )
        for name in ("all", "pretty")
    )
    assert by_pretty == by_json
