from dataclasses import replace
from datetime import datetime
from io import BytesIO
from xml.etree import ElementTree

import openpyxl
import pytest

from blindgrade.errors import Refusal
from grading.results.exports import TABLES, tables_on_offer, workbook, xlsx
from grading.results.exports.streams import as_file
from grading.results.loading import Results
from tests import cast
from tests.grading.results.judging import comparisons_of, judge, seat, study_of, typed, viewer
from tests.grading.results.publishing import blinded_study, published, study_of_votes

pytestmark = pytest.mark.django_db


def opened(study, name="workbook", **options):
    return openpyxl.load_workbook(BytesIO(published(study, name, **options)))


def listed(book):
    rows = book["Contents"].iter_rows()
    return {row[0].value: row[1].value for row in rows if row[0].hyperlink}


def as_in_json(cell):
    return f"{cell.isoformat()}+00:00" if isinstance(cell, datetime) else cell


def test_every_result_table_has_the_cells_of_its_json(tmp_path):
    study = blinded_study(tmp_path)
    book = opened(study)
    tables = [one.name for one in tables_on_offer(Results(study), viewer().person)]
    assert [name for name in book.sheetnames if " " not in name] == ["Contents", *tables]
    assert listed(book) == {sheet.title: sheet.max_row - 1 for sheet in book.worksheets[1:]}
    for name in [*tables, "win-rates by occupation"]:
        table, _, by = name.partition(" by ")
        expected, (columns, *rows) = typed(study, table, by=by), book[name].values
        assert list(columns) == list(expected[0])
        assert [list(map(as_in_json, row)) for row in rows] == [
            [None if cell == "" else cell for cell in row.values()] for row in expected
        ]
        assert book[name].freeze_panes == "B2"
    assert book["Contents"]["A2"].value.startswith("Provisional")


def test_text_is_never_a_formula_or_a_number_and_fits_its_cell(tmp_path):
    study = study_of(tmp_path, [cast.task("007")], {"x": 1})
    critiques = ["=1+1", "{=SUM(A1)}", "<r>rich & rare</r>", "😀" * 20_000]
    for number, critique in enumerate(critiques):
        judge(
            comparisons_of(study, "007")[0], f"g{number}", {"x": 1, "expert": 2}, critique=critique
        )
    heads, *rows = opened(study)["judgments"].rows
    cells = [{head.value: cell for head, cell in zip(heads, row, strict=True)} for row in rows]
    assert [row["critique"].value for row in cells[:3]] == critiques[:3]
    assert {row[name].data_type for row in cells for name in ("critique", "task_id")} == {"s"}
    assert cells[0]["critique"].quotePrefix
    assert cells[0]["submitted_at"].is_date
    longest = cells[3]["critique"].value
    assert longest.endswith("JSON has it whole]")
    assert len(longest.encode("utf-16-le")) // 2 <= 32_767


def test_a_table_too_long_for_a_sheet_goes_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 4)
    book = opened(study_of_votes(tmp_path, {"x": "w" * 6}))
    sheets = {name: rows for name, rows in listed(book).items() if name.startswith("judgments")}
    assert list(sheets.values()) == [3, 3]
    tasks = [row[1] for name in sheets for row in book[name].iter_rows(min_row=2, values_only=True)]
    assert tasks == list("012345")


def test_what_xml_cannot_hold_is_escaped_as_excel_does():
    cell = xlsx.text_cell(" a\x1b\r\n_x0041_\ufffe")
    assert ElementTree.fromstring(cell).findtext("is/t") == " a_x001B__x000D_\n_x005F_x0041__xFFFE_"


def test_the_first_bytes_come_before_any_later_table_is_made(tmp_path):
    results = Results(study_of_votes(tmp_path, {"x": "wl"}))
    never = replace(TABLES["judgments"], build=lambda *_: pytest.fail("It was made too soon."))
    with as_file(workbook.workbook_of(results, [TABLES["ratings"], never])) as file:
        assert file.read(2) == b"PK"


def test_addresses_and_exit_details_are_for_administrators(tmp_path):
    study = study_of(tmp_path, [cast.task("a")], {"x": 1})
    meeting = comparisons_of(study, "a")[0]
    judge(meeting, "annika", {"x": 1, "expert": 2})
    seat(meeting, "bashir", state="handed-back", exit_reason="conflict", exit_details="My ward")

    def found(name, person):
        text = str([list(sheet.values) for sheet in opened(study, name, actor=person)])
        return "My ward" in text, "annika@example.org" in text

    assert found("workbook", viewer().person) == (False, False)
    assert found("workbook", cast.administrator().person) == (True, False)
    assert found("full-workbook", cast.administrator().person) == (True, True)
    with pytest.raises(Refusal, match="Only an administrator"):
        found("full-workbook", viewer().person)
