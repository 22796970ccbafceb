"""The slips that people make in their own spreadsheets and folders."""

import openpyxl
import pytest

from tasks.models import TaskVersion
from tasks.sources.importing import ImportRefused, import_tasks
from tests.gdpval_layout import write_files

pytestmark = pytest.mark.django_db


def refused(path):
    with pytest.raises(ImportRefused) as caught:
        import_tasks(path=path, set_name="Pilot")
    return caught.value.report


def test_a_formulas_error_hides_neither_the_other_problems_nor_the_headings(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "prompt", "Cost"], ["a", "Go.", "#VALUE!"], ["b", None, 1], ["c", "=A1", 1]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    report = refused(tmp_path)
    assert [(one.row, one.heading, one.message[:26]) for one in report.problems] == [
        (2, "Cost", "It holds the error #VALUE!"),
        (3, "prompt", "It is empty."),
        (4, "prompt", "The file holds no result f"),
    ]
    assert [one.column for one in report.headings] == ["task_id", "prompt", "expert_cost"]
    assert report.warnings == ()


def test_a_misspelt_file_gets_a_suggestion_where_only_one_is_near(tmp_path):
    table = "id,prompt,attachments\na,Go.,Polcy.docx;Audit.doc;Report 3.pdf;Other.docx\n"
    names = ["Policy.docx", "Audit.docx", "Report 1.pdf", "Report 2.pdf"]
    report = refused(write_files(tmp_path, {"t.csv": table} | dict.fromkeys(names, "x")))
    assert [line for line in report.advice if "did you mean" in line] == [
        "For “Polcy.docx”, did you mean “Policy.docx”?",
        "For “Audit.doc”, did you mean “Audit.docx”?",
    ]


def test_a_column_that_is_no_longer_read_gets_a_warning(tmp_path):
    write_files(tmp_path, {"t.csv": "id,prompt,Marks,hours\na,Go.,[+1] Short,0\nb,Go.,,1\n"})
    import_tasks(path=tmp_path, set_name="Pilot", mapping={"Marks": "rubric_pretty"})
    [warning] = import_tasks(path=tmp_path, set_name="Pilot", dry_run=True).warnings
    assert warning.startswith("The new version has no rubric, where the old one did, for 1 task: a")


def test_a_folder_named_solution_is_not_given_to_graders(tmp_path):
    files = {"a/prompt.txt": "Go.", "a/Solution/Key.txt": "42", "a/Attachments/In.txt": "6 by 7"}
    report = import_tasks(path=write_files(tmp_path, files), set_name="Pilot")
    assert (report.deliverables_added, report.warnings) == (1, ())
    assert TaskVersion.objects.get().reference_files.get().name == "In.txt"


def test_an_id_that_lost_its_zeros_is_not_added_in_silence(tmp_path):
    import_tasks(path=write_files(tmp_path, {"t.csv": "id,prompt\n007,Go.\n"}), set_name="Pilot")
    write_files(tmp_path, {"t.csv": "id,prompt\n7,Go.\n"})
    [warning] = import_tasks(path=tmp_path, set_name="Pilot", dry_run=True).warnings
    assert warning.startswith("The set has no task “7”, but it has “007”.")
