"""A folder for each task, and no table."""

import os

import pytest

from tasks import storage
from tasks.models import ReferenceFile, TaskVersion
from tasks.sources.importing import ImportRefused, import_deliverables, import_tasks
from tasks.sources.models import Origin
from tests.gdpval_layout import write_files, zipped

pytestmark = pytest.mark.django_db

SET = {
    "007/prompt.txt": "Make a café budget.\r\n".encode("utf-16"),
    "007/occupation.txt": "Editors\n",
    "007/Expert hours.txt": "7,5",
    "007/rubric.txt": "[+2] Has a total.\n[-1] Is late.",
    "007/reference_files/tasks.csv": "task_id,prompt\nnot,ours\n",
    "007/reference_files/.DS_Store": "",
    "007/deliverable_files/Budget.xlsx": "cells",
    "007/deliverable_files/~$Budget.xlsx": "lock",
    "memo/Prompt.md": "Write a memo.",
    "__MACOSX/007/._prompt.txt": "",
    "README.md": "About the set.",
}


def tasks_in(folder, files, **options):
    return import_tasks(path=write_files(folder, files), set_name="Pilot", **options)


def test_each_folder_is_a_task_whether_or_not_it_is_zipped(tmp_path):
    report = tasks_in(tmp_path / "My set", SET)

    budget, memo = report.task_set.current_versions()
    assert (budget.task.external_id, budget.prompt) == ("007", "Make a café budget.")
    assert (budget.occupation.title, budget.expert_hours) == ("Editors", 7.5)
    assert list(budget.rubric_items.values_list("score", flat=True)) == [2, -1]
    assert [file.name for file in budget.reference_files.all()] == ["tasks.csv"]
    assert Origin.objects.get().file_names == ["Budget.xlsx"]
    assert (memo.prompt, report.warnings) == ("Write a memo.", ())
    again = import_tasks(path=zipped(tmp_path / "My set"), set_name="Pilot")
    assert (again.tasks_unchanged, again.changes_anything) == (2, False)


def test_one_tasks_folder_needs_a_folder_around_it(tmp_path):
    write_files(tmp_path, SET)
    with pytest.raises(ImportRefused, match="Import the folder that holds it"):
        import_tasks(path=tmp_path / "007", set_name="Pilot")
    report = import_tasks(path=zipped(tmp_path / "007"), set_name="Pilot")
    assert [entry[:2] for entry in report.entries] == [("task", "007"), ("deliverable", "007")]


def test_a_file_beside_the_prompt_is_a_reference_with_a_warning(tmp_path):
    report = tasks_in(tmp_path, {"a/prompt.txt": "Go.", "a/Answer.docx": "work"})
    assert ReferenceFile.objects.get().name == "Answer.docx"
    assert "1 file that lay beside a prompt: a/Answer.docx." in report.warnings[0]


@pytest.mark.parametrize("name", ["Gold", "Final answer", "data"])
def test_a_folder_that_could_hold_the_experts_work_is_never_given_to_graders(tmp_path, name):
    with pytest.raises(ImportRefused, match=f"“{name}” could hold references or") as refusal:
        tasks_in(tmp_path, {"a/prompt.txt": "Go.", f"a/{name}/Memo.docx": "work"})
    assert len(refusal.value.report.problems) == 1
    assert not ReferenceFile.objects.exists()


def test_no_folder_is_passed_over_in_silence(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n"
    files = {
        "a/prompt.txt": "Go.",
        "b/Request.docx": "cells",
        "c/prompt.txt": pointer,
        "d/prompt.txt": " \n",
        "e/prompt.txt": "Go.",
        "e/prompt.md": "Stop.",
    }
    with pytest.raises(ImportRefused) as refusal:
        tasks_in(tmp_path, files)
    assert [(one.place[-2], one.message[:40]) for one in refusal.value.report.problems] == [
        ("b", "It has no prompt.txt or prompt.md."),
        ("c", "“prompt.txt” is a Git LFS pointer, not t"),
        ("e", "“prompt.txt” is the second file for this"),
        ("d", "It is empty."),
    ]
    assert not TaskVersion.objects.exists()


def test_a_name_in_a_code_page_is_read_with_a_warning(tmp_path):
    name = os.fsdecode("Größe.txt".encode("cp850"))
    report = tasks_in(tmp_path, {"a/prompt.txt": "Go.", f"a/inputs/{name}": "facts"})
    assert ReferenceFile.objects.get().name == "Größe.txt"
    assert "were read as Western European: a/inputs/Größe.txt." in report.warnings[0]


def test_a_submission_is_a_folder_or_a_file_named_after_each_task(tmp_path):
    task_set = tasks_in(tmp_path / "set", SET).task_set
    run = {
        "run 1/007/Budget.csv": "task_id,deliverable_text\nmemo,No.\n",
        "run 1/007/deliverable_text.txt": "Here it is.",
        "run 1/memo.docx": "words",
        "run 1/other/x.pdf": "x",
    }
    path = write_files(tmp_path / "out", run)

    report = import_deliverables(path=path, task_set=task_set, system_name="model")

    budget, memo = Origin.objects.filter(system__name="model").order_by("pk")
    assert (budget.deliverable.text, budget.file_names) == ("Here it is.", ["Budget.csv"])
    assert storage.read(memo.deliverable.files.get().blob) == b"words"
    assert report.lines[1] == "Skipped 1 row for tasks outside the set: other."
