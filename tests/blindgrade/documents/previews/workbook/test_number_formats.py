import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.documents.previews.workbook.number_formats import Shown, format_value

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (100.0, "General", "100"),
        (0.1 + 0.2, "General", "0.3"),
        (-1 / 3, "General", "-0.333333333"),
        (123456789012.0, "General", "1.23457E+11"),
        (1.005, "0.00", "1.01"),
        (-1234567.5, "$#,##0", "-$1,234,568"),
        (-0.001, "0.00", "0.00"),
        (0.5, "#.##", ".5"),
        (0.1234, "0.0%", "12.3%"),
        (12.5, '0.0"%"', "12.5%"),
        (12_345_678.0, '0.0,,"M"', "12.3M"),
        (12345.0, "0.00E+00", "1.23E+04"),
        (0.00012345, "##0.0E+0", "123.5E-6"),
        (2.75, "# ?/?", "2 3/4"),
        (0.3, "?/8", "2/8"),
        (5551234567.0, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (501.0, "00000", "00501"),
        (9.5, "[$€-407]#,##0.00", "€9.50"),
        (-1234.5, ACCOUNTING, " $(1,234.50)"),
        (0.0, ACCOUNTING, " $-\u2007\u2007 "),
        ("n/a", ACCOUNTING, " n/a "),
        (7.0, ";;;", ""),
        (7.0, "@", "7"),
        (True, "0.00", "TRUE"),
        (45747.0, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Monday, March 31, 2025"),
        (45747.75, "m/d/yy h:mm AM/PM", "3/31/25 6:00 PM"),
        (45747.999999, "YYYY-MM-DD HH:MM:SS", "2025-04-01 00:00:00"),
        (1.5, "[h]:mm", "36:00"),
        (61.25 / 86400, "mm:ss.00", "01:01.25"),
        (60.0, "d-mmm-yyyy", "29-Feb-1900"),
        (-1.0, "m/d/yyyy", "-1"),
    ],
)
def test_a_value_reads_as_in_excel(value, code, text):
    assert format_value(value, code).text == text


def test_a_format_gives_its_colour_and_the_place_of_its_gap():
    assert format_value(-5.0, "0;[Red]$* (0)") == Shown("$(5)", color=10, gap=1)


def test_dates_can_count_from_1904():
    assert format_value(0.0, "ddd yyyy-mm-dd", date1904=True).text == "Fri 1904-01-01"


@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#?.,%/E+-;"[]\\_*@hmsdy1<'))
def test_any_format_gives_some_text(value, code):
    assert isinstance(format_value(value, code).text, str)


@pytest.mark.parametrize("code", ["0", "0.00", "#,##0", '"$"#,##0.00_)', "0.0%", "_(* #,##0.000"])
def test_the_short_way_for_plain_formats_agrees_with_the_long_one(code):
    draw = random.Random(1)
    values = [round(draw.uniform(-1, 1) * 10 ** draw.randint(-4, 14), 3) for _ in range(300)]
    # A leading # changes nothing, except that the format no longer counts as plain.
    longer = code.replace("#,", "##,") if "," in code else f"#{code}"
    for value in [0.0, -0.0, 0.5, 1.005, -0.0004, 999.9995, 1e25, *values]:
        assert format_value(value, code) == format_value(value, longer)
