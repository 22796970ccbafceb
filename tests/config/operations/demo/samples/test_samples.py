import json
import subprocess
from collections import Counter
from zipfile import ZipFile

import openpyxl
import pypdfium2
import pytest
from pyarrow import parquet

from config.operations.demo.samples import write_samples
from tests.real_data import DATA

LARGE, SMALL = "sample-model-large", "sample-model-small"


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return write_samples(tmp_path_factory.mktemp("samples"))


@pytest.fixture(scope="module")
def convert(samples, tmp_path_factory):
    profile = tmp_path_factory.mktemp("profile").as_uri()

    def with_libreoffice(ending, to):
        folder = tmp_path_factory.mktemp(to)
        files = samples.task_set.parent.glob(f"*/deliverable_files/*/*.{ending}")
        options = [f"-env:UserInstallation={profile}", "--convert-to", to, "--outdir", folder]
        subprocess.run(["soffice", *options, *files], check=True, capture_output=True, timeout=300)
        return sorted(folder.iterdir())

    return with_libreoffice


def rows(root):
    return [json.loads(line) for line in (root / "data/train.jsonl").read_text().splitlines()]


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def page_count(path):
    document = pypdfium2.PdfDocument(path)
    count = len(document)
    document.close()
    return count


def test_six_occupations_in_four_sectors_each_have_references_and_a_rubric(samples):
    tasks = rows(samples.task_set)
    assert len({task["occupation"] for task in tasks}) == len(tasks) == 6
    assert len({task["sector"] for task in tasks}) == 4
    assert {len(task["reference_files"]) for task in tasks} == {1, 2}
    assert {len(json.loads(task["rubric_json"])) for task in tasks} == {6, 7}


@pytest.mark.real_data
def test_the_occupations_and_their_sectors_are_gdpvals(samples):
    real = parquet.read_table(DATA / "gdpval/all-220-tasks.parquet").to_pylist()
    ours = {(task["sector"], task["occupation"]) for task in rows(samples.task_set)}
    assert ours - {(task["sector"], task["occupation"]) for task in real} == set()


def test_each_table_lists_exactly_the_files_beside_it(samples):
    for root in (samples.task_set, *samples.submissions.values()):
        listed = {
            name for row in rows(root) for name in row["reference_files"] + row["deliverable_files"]
        }
        assert set(contents(root)) == {*listed, "data/train.jsonl"}


def test_the_deliverables_span_the_formats_and_one_is_only_text(samples):
    files = samples.task_set.parent.glob("*/deliverable_files/*/*")
    endings = Counter(path.suffix for path in files)
    assert endings == {".docx": 5, ".pptx": 3, ".xlsx": 6, ".pdf": 4, ".md": 2}
    [text_only] = (row for row in rows(samples.submissions[SMALL]) if not row["deliverable_files"])
    assert text_only["deliverable_text"].startswith("# Incident review\n")


def test_requests_break_only_between_paragraphs_and_list_items(samples):
    lines = rows(samples.task_set)[1]["prompt"].splitlines()
    assert [line[:5] for line in lines] == [
        *("You a", "", "From ", ""),
        *("- whi", "- wha", "- whe", "- the"),
        *("", "Aim f"),
    ]


def test_every_deliverable_has_notes_and_the_baseline_is_not_always_best(samples):
    assert list(samples.submissions) == [LARGE, SMALL]
    best = Counter(
        max(
            ("expert", LARGE, SMALL),
            key=lambda name: samples.critiques[task["task_id"], name].quality,
        )
        for task in rows(samples.task_set)
    )
    assert best == {"expert": 3, LARGE: 3}


def test_no_file_says_which_system_made_it(samples):
    for path in samples.task_set.parent.glob("*/deliverable_files/*/*"):
        text = path.read_bytes()
        if path.suffix in (".docx", ".pptx", ".xlsx"):
            with ZipFile(path) as archive:
                text = b"".join(map(archive.read, archive.namelist()))
        assert [word for word in (b"sample-model", b"expert") if word in text.lower()] == []


def test_writing_again_gives_the_same_bytes(samples, tmp_path):
    write_samples(tmp_path)
    assert contents(tmp_path) == contents(samples.task_set.parent)


def test_what_was_asked_for_on_one_page_fits_on_one(samples, convert):
    pdfs = samples.task_set.parent.glob("*/deliverable_files/*/*.pdf")
    assert [page_count(path) for path in (*pdfs, *convert("docx", "pdf"))] == [1] * 9


def test_the_decks_open_and_keep_to_five_slides(convert):
    assert [page_count(path) for path in convert("pptx", "pdf")] == [4, 5, 4]


def test_the_formulas_give_the_figures_that_rubrics_and_memos_quote(convert):
    last_columns = {}
    for path in convert("xlsx", "xlsx"):
        sheet = openpyxl.load_workbook(path, data_only=True).worksheets[0]
        assert len(sheet._charts) == 1
        figures = [row[-1] for row in sheet.iter_rows(min_row=5, values_only=True) if row[-1]]
        last_columns[path.stem] = [round(figure) for figure in figures[-3:]]
    assert last_columns == {
        "1400 June rec": [23_400, 12_000, 130_000],
        "Prepaid_Schedule": [12_000, 1_050, 131_050],
        "prepaids": [12_000, 1_050, 113_050],
        "Bid tab": [462_000, 482_384, 457_800],
        "Cost_Comparison": [912_000, 926_768, 894_600],
        "suppliers": [912_000, 880_400, 894_600],
    }
