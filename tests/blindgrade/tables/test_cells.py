import pytest

from blindgrade.errors import Refusal
from blindgrade.tables.cells import as_number, as_paths, as_text
from blindgrade.tables.json_lines import DECODER

FILES = ["a b.pdf", "it's.xlsx", "x;y.txt", "[final] c.pdf"]
BOTH = FILES[:2]


@pytest.mark.parametrize(
    ("cell", "paths"),
    [
        (BOTH, BOTH),
        ('["a b.pdf", "it\'s.xlsx"]', BOTH),
        ("['a b.pdf', \"it's.xlsx\"]", BOTH),
        ("['a b.pdf'\n \"it's.xlsx\"]", BOTH),
        ("array(['a b.pdf', \"it's.xlsx\"], dtype=object)", BOTH),
        ("a b.pdf\r\nit's.xlsx\n", BOTH),
        ("a b.pdf; it's.xlsx;", BOTH),
        ("a b.pdf, it's.xlsx", BOTH),
        ("a b.pdf; gone.pdf", ["a b.pdf", "gone.pdf"]),
        ("x;y.txt", ["x;y.txt"]),
        ("[final] c.pdf", ["[final] c.pdf"]),
        (r"['files\\a.pdf']", [r"files\a.pdf"]),
        *[(nothing, []) for nothing in (None, "", "[]", "nan", "NULL", [], [None], float("nan"))],
    ],
)
def test_a_list_of_files_is_read_however_it_was_written(cell, paths):
    assert as_paths(cell, exists=FILES.__contains__) == paths


@pytest.mark.parametrize("cell", ["['a.pdf' ... 'z.pdf']", '["a.pdf", "b.p'])
def test_a_list_with_a_part_left_out_is_refused(cell):
    with pytest.raises(Refusal, match="not a whole list"):
        as_paths(cell, exists=FILES.__contains__)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (7, 7.0),
        (1.234, 1.234),
        (1e-7, 1e-7),
        (" 7,5 ", 7.5),
        ("0,125", 0.125),
        ("７．５", 7.5),
        ("$1,250.75", 1250.75),
        ("1.250,75", 1250.75),
        ("1\u00a0250,75", 1250.75),
        ("n/a", None),
        (DECODER.decode("NaN"), None),
    ],
)
def test_a_number_is_read_in_any_clear_spelling(cell, number):
    assert as_number(cell) == number


@pytest.mark.parametrize("cell", ["1,250", "1.250"])
def test_a_number_with_two_readings_is_refused(cell):
    with pytest.raises(Refusal, match=r"two ways. Write 1250 or 1\.2500"):
        as_number(cell, may_use_decimal_comma=True)


@pytest.mark.parametrize("cell", ["7 h", "1:30", "1_0", "€5", "inf", DECODER.decode("Infinity")])
def test_what_is_not_a_number_is_refused(cell):
    with pytest.raises(Refusal, match="not a number"):
        as_number(cell)


def test_text_loses_only_what_a_database_cannot_hold():
    assert as_text(" a\0b\r\n\ud83d😀 ") == " ab\n\ufffd😀 "


@pytest.mark.parametrize("cell", [True, ["a"], {"role": "user"}])
def test_a_structure_is_not_taken_for_text(cell):
    with pytest.raises(Refusal, match="must be text"):
        as_text(cell)
