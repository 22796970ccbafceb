import json

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from blindgrade.errors import Refusal
from grading.models import Judgment
from tasks.models import Task, TaskVersion
from tests.gdpval_layout import write_files

pytestmark = pytest.mark.django_db


@pytest.fixture
def command(capsys):
    """Gives the lines for the user, a refusal's among them, and the standard output."""

    def run(*words, refused=False):
        refusal = []
        try:
            call_command(*map(str, words))
        except Refusal as error:
            refusal = str(error).split("\n")
        assert bool(refusal) == refused, refusal
        printed = capsys.readouterr()
        return printed.err.splitlines()[1:] + refusal, printed.out

    return run


@pytest.fixture
def tasks(command, tmp_path):
    def run(table, *words, **options):
        path = write_files(tmp_path, {"t.csv": table}) / "t.csv"
        return command("import", "tasks", path, "--set", "Pilot", *words, **options)

    return run


def test_a_dry_run_lists_what_would_be_added_and_changed(tasks, everything_stored):
    tasks("task_id,prompt,sector,Note\na,Go.,Law,x\nb,Go.,Law,x\nc,Go.,Law,x\nd,Go.,,\n")
    before = everything_stored()
    table = "ID,Request,sector,Note\na,Stop.,Tax,x\nb,Go.,Law,y\nc,Go.,Law,x\n007,Go.,,\n"
    assert tasks(table, "--dry-run") == (
        [
            "Read “ID” as task_id and “Request” as prompt.",
            "Metadata, which graders and models never see: “Note”.",
            "  changed  task a: prompt, sector",
            "  updated  task b: metadata",
            "  added    task 007",
            "Would add 1 task to “Pilot”.",
            "Would change 1 task to a new version: a.",
            "2 tasks are unchanged.",
            "1 task that this table lacks is kept.",
            "The table has no expert deliverable for 4 tasks.",
            "Would update the metadata of 1 task, which makes no new version.",
            "This was a dry run: nothing was stored.",
        ],
        "",
    )
    assert everything_stored() == before


def test_a_dry_run_of_a_submission_says_why_rows_are_skipped(tasks, command, tmp_path):
    tasks("task_id,prompt\na,Go.\nb,Go.\n")
    write_files(tmp_path, {"run/r.csv": "task_id,deliverable_text\na,Done.\nb,\nz,Done.\n"})
    words = ("deliverables", tmp_path / "run", "--set", "pilot", "--system", "m", "--dry-run")
    assert command("import", *words)[0][:3] == [
        "  added    deliverable a",
        "  skipped  deliverable b: It has no text or files.",
        "  skipped  deliverable z: It is not a task of the set.",
    ]


def test_a_dry_run_lists_every_problem_and_an_import_points_to_it(tasks, everything_stored):
    table = "id,prompt,Attachments\n" + "".join(f"{n},Go.,{n}.pdf\n" for n in range(30))
    before = everything_stored()
    lines, _ = tasks(table, "--dry-run", refused=True)
    problems = [f"Row {n + 2}, Attachments: “{n}.pdf” is missing." for n in range(30)]
    assert [line for line in lines if line.startswith("Row ")] == problems
    assert lines[-1] == "30 listed files are missing."
    assert "Add --dry-run to list them all." in tasks(table, refused=True)[0]
    assert everything_stored() == before


def test_json_has_every_entry_and_problem_even_when_refused(tasks):
    table = "id,prompt,Hours\n" + "".join(f"{n},Go.,1\n" for n in range(25)) + "x,Go.,long\n"
    lines, printed = tasks(table, "--dry-run", "--json", refused=True)
    report = json.loads(printed)
    assert "  and 5 more, which --json lists" in lines
    assert [entry["task_id"] for entry in report["entries"]] == [str(n) for n in range(25)]
    assert [(p["row"], p["column"], p["heading"]) for p in report["problems"]] == [
        (27, "expert_hours", "Hours")
    ]


def test_a_refusal_offers_the_mapping_that_mends_it(tasks):
    table = "Case = no,prompt,Cost\n007,Go.,high\n"
    assert tasks(table, refused=True)[0][-1].endswith("add --column 'HEADING=task_id'.")
    mapped = ("--column", "Case = no=task_id")
    assert tasks(table, *mapped, refused=True)[0][-1] == (
        "If “Cost” is not expert_cost, add --column Cost= to keep it as metadata."
    )
    tasks(table, *mapped, "--column", "Cost=")
    assert list(TaskVersion.objects.values_list("task__external_id", "expert_cost")) == [
        ("007", None)
    ]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (["prompt=promt"], "A column cannot be mapped to “promt”. The choices are task_id, prompt"),
        (["Sectr=sector"], "There is no column “Sectr” to read as sector."),
        (["prompt=prompt", "prompt=sector"], "--column names “prompt” twice."),
    ],
)
def test_a_wrong_mapping_is_refused(tasks, columns, cause):
    words = [f"--column={column}" for column in columns]
    assert tasks("task_id,prompt\na,Go.\n", *words, refused=True)[0][0].startswith(cause)


def test_a_mapping_needs_its_equals_sign(tasks):
    with pytest.raises(CommandError, match="write it like 'Case no=task_id'"):
        tasks("task_id,prompt\na,Go.\n", "--column", "prompt")


def test_a_workbooks_sheet_can_be_chosen(command, tmp_path):
    book = openpyxl.Workbook()
    for title, task_id in (("Draft", 1), ("Final", 12)):
        sheet = book.create_sheet(title)
        sheet.append(["Task ID", "Prompt"])
        sheet.append([task_id, "Go."])
    book.save(tmp_path / "t.xlsx")
    words = ("import", "tasks", tmp_path / "t.xlsx", "--set", "Pilot")
    assert command(*words, refused=True)[0][-1].endswith("Choose one with --sheet.")
    assert command(*words, "--sheet", "Final")[0][0] == "Read the sheet “Final”."
    assert Task.objects.get().external_id == "12"


def test_votes_take_a_mapping_too(command, tmp_path):
    write_files(tmp_path, {"v.csv": "Case,model_a,model_b,winner,grader\n1,x,y,tie,g\n"})
    words = ("--study", "s", "--baseline", "x", "--column", "Case=task_id")
    command("import", "judgments", tmp_path / "v.csv", *words)
    assert Judgment.objects.count() == 1


def test_export_set_writes_a_set_or_a_submission_and_overwrites_nothing(tasks, command, tmp_path):
    tasks("task_id,prompt,deliverable_text\na,Go.,Done.\n")
    out = tmp_path / "out"
    lines, _ = command("export-set", "pilot", "--out", out)
    assert lines == [f"Wrote 1 task and 1 expert deliverable to {out}."]
    assert json.loads((out / "tasks.jsonl").read_text())["prompt"] == "Go."
    assert "not an empty folder" in command("export-set", "pilot", "--out", out, refused=True)[0][0]
    lines, _ = command("export-set", "pilot", "--out", out / "run", "--system", "Expert")
    assert lines == [f"Wrote 1 deliverable of “expert” to {out / 'run'}."]


def test_export_set_writes_a_zip_that_imports_again(tasks, command, tmp_path):
    tasks("task_id,prompt\na,Go.\n")
    command("export-set", "pilot", "--out", out := tmp_path / "pilot.zip")
    assert out.is_file()
    assert command("import", "tasks", out, "--set", "pilot")[0][-1] == "Nothing changed."
    assert "exists already" in command("export-set", "pilot", "--out", out, refused=True)[0][0]


def test_a_refusal_names_the_options_for_every_missing_column(tasks, command, tmp_path):
    lines, _ = tasks("Nr.;Aufgabe\n1;Los.\n", refused=True)
    assert lines[-1].endswith("--column 'HEADING=task_id' --column 'HEADING=prompt'.")
    lines, _ = command("import", "judgments", tmp_path / "t.csv", "--study", "s", refused=True)
    assert "--column 'HEADING=COLUMN'" in lines[-1]
