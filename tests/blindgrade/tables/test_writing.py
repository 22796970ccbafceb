import csv
import itertools

import pytest

from blindgrade.tables import write_csv


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        (None, ""),
        (True, "true"),
        (False, "false"),
        (-3, "-3"),
        (1.0, "1.0"),
        (-0.25, "-0.25"),
        (2 / 3, "0.666667"),
        (0.00001, "0.00001"),
        (-1e-9, "0.0"),
        (1e20, "100000000000000000000.0"),
        (float("nan"), ""),
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("- A misses the total", "'- A misses the total"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" \t\r\n=1", "' \t\r\n=1"),
        ("＝1", "'＝1"),
        ("a = b", "a = b"),
        ('He said "no",\nthen left', 'He said "no",\nthen left'),
    ],
)
def test_a_cell_is_spelled_for_a_spreadsheet(cell, written):
    assert list(csv.reader(write_csv(["a", "b"], [[cell, 1]]))) == [["a", "b"], [written, "1"]]


def test_lines_are_streamed_with_crlf_and_no_byte_order_mark():
    endless = ([number, "é"] for number in itertools.count())
    lines = itertools.islice(write_csv(["=n", "text"], endless), 3)
    assert list(lines) == ["'=n,text\r\n", "0,é\r\n", "1,é\r\n"]


def test_a_row_of_the_wrong_length_is_never_written():
    with pytest.raises(ValueError, match="1 cells for 2 columns"):
        list(write_csv(["a", "b"], [[1]]))
