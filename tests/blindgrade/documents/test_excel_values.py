"""Where LibreOffice's own result is not Excel's, the file gets Excel's or none."""

from datetime import date

import pytest
from openpyxl import load_workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from blindgrade.documents.cached_values import fill_cached_values
from blindgrade.documents.spreadsheetml.syntax import parse_formula
from tests.workbooks import with_replaced, workbook_of

# B2, B4 and column Z are empty.
CELLS = {
    **{"A1": "Done", "A2": True, "A3": True, "A4": False, "B3": date(2024, 12, 3)},
    **{"C1": "Count", "C2": 4, "C3": 1, "C4": 7, "D2": 5, "D3": "=C2>1", "D4": 3},
    **{"E1": "Paid", "E2": True, "E3": False, "F1": "Sum", "F2": 10, "F3": 20, "G2": "5"},
}
EARLY_DAYS = {
    "SUMPRODUCT(--(MONTH(B2:B4)=12))": 1,
    'SUMPRODUCT(--(TEXT(B2:B4,"mmm")="Dec"))': 1,
    "YEAR(Z1)": 1900,
    "MONTH(Z1)": 1,
    "DAY(Z1)": 0,
    "YEAR(B3)*10000+MONTH(B3)*100+DAY(B3)": 20241203,
    'MONTH("2024-03-05")': 3,
    "SUMPRODUCT(--(MONTH({1,31,32,60,61})={1,1,2,2,3}))": 5,
    "SUMPRODUCT(--(DAY({1,31,32,60,61})={1,31,1,29,1}))": 5,
    "YEAR(-1)": "#NUM!",
    "YEAR(A1)": "#VALUE!",
    'TEXT(MONTH(B3),"mmmm")': "January",
    'TEXT(1,"mmmm")': "January",
    'TEXT(Z1,"m/d/yyyy")': "1/0/1900",
    'TEXT(60,"dd mmm yy")': "29 Feb 00",
    'TEXT(WEEKDAY(B3),"dddd")': "Tuesday",
    'TEXT(0.5,"hh:mm")': "12:00",
    'TEXT(B3,"d mmm yyyy")': "3 Dec 2024",
    'TEXT(A1,"mmmm")': "Done",
    "EOMONTH(B3,0)": 45657,
    'IF(Z1="","none",EOMONTH(Z1,0))': "none",
    "IFERROR(EOMONTH(Z1,0),0)": None,
    'DATEDIF(Z1,B3,"d")': None,
    "DATE(24,1,1)": None,
}
LOGICAL_VALUES = {
    '"Balanced: "&(1=1)': "Balanced: TRUE",
    'CONCATENATE(A4,"/",D3,"/",C3)': "FALSE/TRUE/1",
    '"is "&IF(C2>9,"high")': "is FALSE",
    '""&VLOOKUP(TRUE,E2:F3,1,FALSE)&VLOOKUP(TRUE,E2:F3,2,FALSE)': "TRUE10",
    "LEN(A2)": 4,
    "SUM(A2:A4)": 0,
    "SUM(Flags)": 0,
    "AVERAGE(A2:A4)": "#DIV/0!",
    "AVERAGE(D2:D4)": 4,
    "SUM(A2:D2)": 9,
    "COUNT(D:D)": 2,
    "COUNTA(A2:A4)": 3,
    "SUM(Bills[Paid])+SUM(Bills[Sum])": 30,
    "SUM(TRUE,C2>1)": 2,
    "A2+A3": 2,
    "SUMPRODUCT(--A2:A4)": 2,
    "SUMPRODUCT(A2:A4*C2:C4)": 5,
    "SUMPRODUCT(C2:C4>1)": 0,
    "SUMPRODUCT(--(A2:A4=1))": 0,
    'IF(A2=1,"y","n")': "n",
    'IF(A2=TRUE,"y","n")': "y",
    "C3=TRUE": False,
    "Z1=FALSE": True,
    "A4>100": True,
    "0<C2<2": False,
    "ISNUMBER(D3)": False,
    "ISLOGICAL(D3)": True,
    "COUNTIF(A2:A4,TRUE)": 2,
    "SUMIF(A2:A4,TRUE,C2:C4)": 5,
    "MATCH(TRUE,INDEX(C2:C4>5,0),0)": 3,
    "COUNTIF(A2:A4,1)": None,
    'COUNTIF(A2:A4,">0")': None,
    "COUNTIF(G2:G3,5)": None,
    'COUNTIF(G2:G3,"5")': 1,
    "MATCH(1,A2:A4,0)": None,
    "LARGE(D2:D4,3)": None,
    '""&INDEX(D2:D4,2)': None,
}
ERRORS = {
    "SQRT(-1)": "#NUM!",
    "LN(0)+1": "#NUM!",
    "IRR(C2:C4)": "#NUM!",
    "LARGE(C2:C4,9)": None,
    "SQRT(A1)": "#VALUE!",
    "SQRT(NA())": "#N/A",
    "LEFT(A1,-1)": "#VALUE!",
    "VLOOKUP(9,C2:C4,1,FALSE)": "#N/A",
    'IFERROR(IRR(C2:C4),"none")': "none",
    "ROUND(IRR({-100,110}),4)": 0.1,
    "VLOOKUP(4,C2:C4,3,FALSE)": None,
}
EXPECTED = EARLY_DAYS | LOGICAL_VALUES | ERRORS


def calculated(book, path):
    book.save(path)
    fill_cached_values(path)
    return load_workbook(path, data_only=True).active


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    formulas = {f"H{row}": f"={formula}" for row, formula in enumerate(EXPECTED, 10)}
    book, path = workbook_of(**CELLS, **formulas), tmp_path_factory.mktemp("values") / "book.xlsx"
    book.defined_names["Flags"] = DefinedName("Flags", attr_text="Sheet!$A$2:$A$4")
    book.active.add_table(Table(displayName="Bills", ref="E1:F3"))
    sheet, saved = calculated(book, path), load_workbook(path).active
    return {saved[name].value[1:]: sheet[name].value for name in formulas}


@pytest.mark.parametrize(("formula", "value"), EXPECTED.items())
def test_a_result_is_excels_or_is_left_out(results, formula, value):
    assert (results[formula], type(results[formula])) == (value, type(value))


def test_a_corrected_result_is_built_on_and_a_missing_one_is_not(tmp_path):
    book = workbook_of(
        **{"A1": "=1=1", "A2": "=A1", "A3": '=""&A2', "A4": "=SQRT(-1)", "A5": "=A4+1"},
        **{"A6": "=EDATE(Z1,1)", "A7": "=IFERROR(A6+1,0)", "A8": "=SUM(A8:A9)", "A9": "=ABS(A8)"},
    )
    book.active["A1"].number_format = book.active["A2"].number_format = "0.00"
    found = [cell.value for cell in calculated(book, tmp_path / "book.xlsx")["A"]]
    assert found == [True, True, "TRUE", "#NUM!", "#NUM!", None, None, None, None]
    assert found[0] is found[1] is True


def test_a_number_format_does_not_turn_false_into_zero(tmp_path):
    book = workbook_of(A1="=IF(1>2,5)", A2="=IF(1<2,0)", A3="=1.2.3=0")
    book.active["A1"].number_format = book.active["A2"].number_format = "0.00"
    sheet = calculated(book, tmp_path / "book.xlsx")
    assert [repr(sheet[name].value) for name in ("A1", "A2")] == ["False", "0"]


def test_an_array_formula_passes_over_what_its_if_leaves_out(tmp_path):
    mean = ArrayFormula("B1", "=AVERAGE(IF(A1:A3>1,A1:A3))")
    book = workbook_of(A1=1, A2=2, A3=4, B1=mean, B2=ArrayFormula("B2", "=SUM(A1:A3>1)"))
    sheet = calculated(book, tmp_path / "book.xlsx")
    assert [sheet["B1"].value, sheet["B2"].value] == [3, None]


def test_each_cell_of_a_shared_formula_is_corrected_for_itself(tmp_path):
    workbook_of(A1=True, A2=1, B1="=A1=1", B2="=0").save(tmp_path / "book.xlsx")
    shared = {
        b"<f>A1=1</f>": b'<f t="shared" si="0" ref="B1:B2">A1=1</f>',
        b"<f>0</f>": b'<f t="shared" si="0"/>',
    }
    path = with_replaced(tmp_path / "book.xlsx", shared)
    fill_cached_values(path)
    assert [cell.value for cell in load_workbook(path, data_only=True).active["B"]] == [False, True]


def test_a_workbook_that_counts_from_1904_keeps_its_calendar(tmp_path):
    book = workbook_of(A1='=YEAR(Z1)&"-"&MONTH(Z1)&"-"&DAY(Z1)')
    book.epoch = CALENDAR_MAC_1904
    assert calculated(book, tmp_path / "book.xlsx")["A1"].value == "1904-1-1"


def test_a_computed_reference_stays_empty_only_if_it_leads_to_an_empty_result(tmp_path):
    expected = {
        "OFFSET(A1,1,0)": 7,
        "C1*2": 14,
        "OFFSET(A1,ROW()-2,0)": 7,
        "SUM(OFFSET(A1,0,0,A4,1))": 12,
        'INDIRECT("A"&A4)': 7,
        'INDIRECT("Other!B"&A4)': 9,
        "SUM(FirstTwo)": 12,
        "IFERROR(OFFSET(A1,A4,0),0)": None,
        "SUM(OFFSET(A1,0,0,A4+1))": None,
        "SUM(OFFSET(A4,0,0,-2))": None,
        "SUMPRODUCT(SUBTOTAL(9,OFFSET(A1,ROW(A1:A2),0)))": None,
        'IFERROR(INDIRECT("Other!A"&A4-1),0)': None,
        'IFERROR(INDIRECT("R3C1",FALSE),0)': None,
        'IFERROR(INDIRECT("C"&A4*4),0)': None,
        "OFFSET(A1,IFERROR(A3,0),0)": None,
    }
    newer = "=_xlfn.XLOOKUP(1,Y1:Y2,Z1:Z2)"
    formulas = {f"C{row}": f"={formula}" for row, formula in enumerate(expected, 1)}
    book = workbook_of(A1=5, A2=7, A3=newer, A4=2, **formulas)
    other = book.create_sheet("Other")
    other["A1"], other["B2"] = newer, 9
    meaning = "OFFSET(Sheet!$A$1,0,0,Sheet!$A$4)"
    book.defined_names["FirstTwo"] = DefinedName("FirstTwo", attr_text=meaning)
    found = [cell.value for cell in calculated(book, tmp_path / "book.xlsx")["C"]]
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize(
    "formula",
    [*EXPECTED, "-+A1%^2", "'It''s (a)'!A1:INDEX(B:B,1.5E+3)", "IF(A1,,)", 'SUM((A1,B1),{"}",1})'],
)
def test_a_parsed_formula_gives_back_its_text(formula):
    assert parse_formula(formula).text == formula


@pytest.mark.parametrize("formula", ["", "SUM(", "1+", "A1:B2 B1:C2", "(1))", "(" * 2000])
def test_a_formula_that_cannot_be_parsed_has_no_tree(formula):
    assert parse_formula(formula) is None
