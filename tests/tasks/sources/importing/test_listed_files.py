import json

import pytest

from tasks.sources.importing import ImportRefused, MissingFile, import_deliverables, import_tasks
from tests.gdpval_layout import write_files, write_table

pytestmark = pytest.mark.django_db

FILES = {"in/Cafe\u0301 plan.pdf": "one", "in/new, Jo's.xlsx": "two"}
PATHS = ["in/Café plan.pdf", "in/new, Jo's.xlsx"]
WINDOWS = [path.replace("/", "\\") for path in PATHS]
LISTS = [
    json.dumps(PATHS),
    json.dumps(WINDOWS),
    repr(PATHS),
    repr(WINDOWS),
    f"[{PATHS[0]!r}\n {PATHS[1]!r}]",
    f"array({PATHS!r}, dtype=object)",
    "\r\n".join(PATHS),
    "\n".join(WINDOWS) + "\n",
    "; ".join(PATHS),
    ";".join(f".\\{path}" for path in WINDOWS) + ";",
]


def test_every_way_of_listing_files_gives_the_same_task(tmp_path):
    rows = [{"id": n, "prompt": "Go.", "attachments": cell} for n, cell in enumerate(LISTS)]
    path = write_table(write_files(tmp_path, FILES) / "t.csv", rows)
    versions = import_tasks(path=path, set_name="Pilot").task_set.current_versions()
    names = [[file.name for file in version.reference_files.all()] for version in versions]
    assert names == [["Café plan.pdf", "new, Jo's.xlsx"]] * len(LISTS)
    assert len({version.fingerprint for version in versions}) == 1


def test_a_missing_file_is_reported_with_its_only_namesake(tmp_path):
    table = "task_id,prompt,reference_files\na,Go.,costs.pdf\nb,Go.,notes.txt\n"
    files = {"t.csv": table, "a/Costs.pdf": "", "a/notes.txt": "", "b/notes.txt": ""}
    with pytest.raises(ImportRefused) as refusal:
        import_tasks(path=write_files(tmp_path, files), set_name="Pilot", dry_run=True)
    report = refusal.value.report
    assert report.missing_files == (
        MissingFile("costs.pdf", "t.csv, row 2", 2, "reference_files"),
        MissingFile("notes.txt", "t.csv, row 3", 3, "reference_files"),
    )
    assert report.advice[1:] == ("For “costs.pdf”, did you mean “a/Costs.pdf”?",)


def test_an_address_in_a_table_is_refused_and_not_fetched(tmp_path):
    table = "task_id,prompt,reference_files\na,Go.,https://example.invalid/a.pdf\n"
    with pytest.raises(ImportRefused, match="is an address"):
        import_tasks(path=write_files(tmp_path, {"t.csv": table}), set_name="Pilot")


def test_a_tasks_folder_that_the_table_does_not_list_is_pointed_out(tmp_path):
    table = "task_id,prompt,reference_files\na,Go.,\nb,Go.,b/x.pdf\nc,Go.,\n"
    files = {"t.csv": table, "a/x.pdf": "", "b/x.pdf": "", "c/.DS_Store": ""}
    report = import_tasks(path=write_files(tmp_path / "set", files), set_name="Pilot")
    (warning,) = report.warnings
    assert warning.startswith(
        "The table lists no files for 1 task with a folder of that name: “a”."
    )

    files = {"r.csv": "task_id,response\na,See the file.\n", "deliverable_files/a/Memo.docx": ""}
    path = write_files(tmp_path / "run", files)
    report = import_deliverables(path=path, task_set=report.task_set, system_name="model")
    assert "of that name: “deliverable_files/a”." in report.warnings[0]
