import pytest

from blindgrade.documents.spreadsheetml.formulas import functions_in, shift_formula


@pytest.mark.parametrize(
    ("formula", "shifted"),
    [
        ("A1+$A1+A$1+$A$1", "B3+$A3+B$1+$A$1"),
        ("SUM(A:A,1:2,'It''s A1'!A1:B2)", "SUM(B:B,3:4,'It''s A1'!B3:C4)"),
        ('LOG10(A1)&"A1"&1E5&Q1_total', 'LOG10(B3)&"A1"&1E5&Q1_total'),
        ("Sales[[#This Row],[Q1]]*A1:INDEX(A:A,2)", "Sales[[#This Row],[Q1]]*B3:INDEX(B:B,2)"),
    ],
)
def test_a_copied_formula_moves_only_its_relative_references(formula, shifted):
    assert shift_formula(formula, 2, 1) == shifted


def test_functions_are_found_outside_text_and_without_their_prefix():
    assert functions_in('if(_xlfn.STDEV.S(A:A),"LET(",0)') == {"IF", "STDEV.S"}
