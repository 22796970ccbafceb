import zipfile

import pytest
from openpyxl import load_workbook
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula

from blindgrade.documents.cached_values import calculation, fill_cached_values
from blindgrade.documents.formats import identify
from blindgrade.documents.scrubbing import scrub
from tests.workbooks import with_replaced, workbook_of


def scrubbed(book, folder, *stored):
    """`stored` is the XML of the first formulas' values, in order."""
    book.save(folder / "saved.xlsx")
    raw, path = folder / "raw.xlsx", folder / "book.xlsx"
    with zipfile.ZipFile(folder / "saved.xlsx") as saved, zipfile.ZipFile(raw, "w") as edited:
        for name in saved.namelist():
            data = saved.read(name).replace(b"<v/>", b"<v></v>")
            for value in stored:
                data = data.replace(b"<v></v>", value, 1)
            edited.writestr(name, data)
    scrub(raw, path, identify(raw))
    return path


def results(path):
    fill_cached_values(path)
    return [cell.value for cell in load_workbook(path, data_only=True).active["B"]]


def test_results_of_every_type_are_written_beside_their_formulas(tmp_path):
    book = workbook_of(A1=4, B1="=A1/8", B2='="n="&A1', B3="=A1>1", B4="=_xlfn.MAXIFS(A:A,A:A,4)")
    path = scrubbed(book, tmp_path)
    assert results(path) == [0.5, "n=4", True, 4]
    assert load_workbook(path).active["B1"].value == "=A1/8"
    scrub(path, tmp_path / "again.xlsx", identify(path))
    assert (tmp_path / "again.xlsx").read_bytes() == path.read_bytes()


def test_zeros_that_stand_in_for_every_result_are_replaced(tmp_path):
    book = workbook_of(B1="=1+1", B2="=B1*3")
    assert results(scrubbed(book, tmp_path, b"<v>0</v>", b"<v>0</v>")) == [2, 6]


@pytest.mark.parametrize(("asks_to_calculate", "result"), [(True, 6), (False, 0)])
def test_a_zero_among_real_results_is_a_stand_in_only_if_the_file_says_so(
    tmp_path, asks_to_calculate, result
):
    book = workbook_of(B1="=1+1", B2="=B1*3")
    book.calculation.fullCalcOnLoad = asks_to_calculate
    assert results(scrubbed(book, tmp_path, b"<v>2</v>", b"<v>0</v>")) == [2, result]


def test_a_stored_result_is_kept_and_built_on(tmp_path):
    book = workbook_of(B1="=_xlfn.XLOOKUP(1,A:A,A:A)", B2="=B1*3")
    assert results(scrubbed(book, tmp_path, b"<v>7</v>")) == [7, 21]


def test_a_workbook_with_its_values_is_left_alone(tmp_path, monkeypatch):
    path = scrubbed(workbook_of(B1="=1+1"), tmp_path, b"<v>2</v>")
    before = path.read_bytes()
    monkeypatch.delattr(calculation, "convert")
    fill_cached_values(path)
    assert path.read_bytes() == before


def test_an_array_formula_fills_its_range(tmp_path):
    book = workbook_of(A1=1, A2=2, B1=ArrayFormula("B1:B2", "=A1:A2*10"), B2=0)
    assert results(scrubbed(book, tmp_path)) == [10, 20]


def test_the_authors_own_errors_are_kept(tmp_path):
    book = workbook_of(A1="Price", B1="=1/0", B2="=A1*2", B3="=B2+1")
    assert results(scrubbed(book, tmp_path)) == ["#DIV/0!", "#VALUE!", "#VALUE!"]


def test_a_missing_sheet_or_name_is_the_authors_error_and_the_formula_stays(tmp_path):
    book = workbook_of(B1="='Last year'!A1", B2="=B1+1", B3="=Rate*2", B4="=B3+1")
    path = scrubbed(book, tmp_path)
    assert results(path) == ["#REF!", "#REF!", "#NAME?", "#NAME?"]
    assert load_workbook(path).active["B1"].value == "='Last year'!A1"


def test_what_libreoffice_may_get_wrong_stays_empty_with_all_that_builds_on_it(tmp_path):
    book = workbook_of(
        A1="$1,200",
        B1="=Found+1",
        B2="=IFERROR(_xlfn.XLOOKUP(1,A:A,A:A),0)",
        B3="=SUM(B1:B2)",
        B4="=B5+1",
        B5="=B4+1",
        B6='=CELL("filename")',
        B7="=[1]Other!A1",
        B8="=2+2",
    )
    book.defined_names["Found"] = DefinedName("Found", attr_text="Sheet!$B$2")
    assert results(scrubbed(book, tmp_path)) == [None] * 7 + [4]


def test_an_older_programs_failure_on_a_newer_function_is_not_kept_as_an_error(tmp_path):
    book = workbook_of(B1="=_xlfn.XLOOKUP(1,A:A,A:A)", B2="=B1+1", B3="=Rate*2", B4="=1+1")
    failed = b"<v>#NAME?</v>"
    path = scrubbed(book, tmp_path, failed, failed, failed, b"<v>2</v>")
    path = with_replaced(
        path, {f'r="B{row}"'.encode(): f'r="B{row}" t="e"'.encode() for row in (1, 2, 3)}
    )
    assert results(path) == [None, None, "#NAME?", 2]


def test_cells_that_do_not_give_their_address_are_filled_too(tmp_path):
    path = scrubbed(workbook_of(A1=4, B1="=A1*2", A2=5, B2="=A2*2"), tmp_path)
    addresses = (b' r="A1"', b' r="B1"', b' r="A2"', b' r="B2"', b' r="1"', b' r="2"')
    assert results(with_replaced(path, dict.fromkeys(addresses, b""))) == [8, 10]
